#include "api/python/predictor.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "api/predictor.h"
#include "api/python/gil.h"

namespace scull::python {
namespace {

using Strings = std::vector<std::string>;
using Clock = std::chrono::steady_clock;

std::vector<Description> DescribeAll(const std::vector<TensorInfo>& infos) {
  std::vector<Description> all;
  for (const TensorInfo& info : infos) all.push_back(Describe(info.name, info.dtype, info.dims));
  return all;
}

// Runs Python's signal handlers now and then: taking the GIL may mean waiting for other threads.
std::function<bool()> SignalCheck() {
  constexpr auto kInterval = std::chrono::milliseconds(100);
  return [kInterval, next = Clock::now() + kInterval]() mutable {
    if (Clock::now() < next) return false;
    const WithGil gil;
    next = Clock::now() + kInterval;
    return PyErr_CheckSignals() != 0;
  };
}

nb::list Run(Predictor& predictor, const std::map<std::string, Array>& arrays,
             const std::map<std::string, LoD>& lods, double timeout, bool handles_signals) {
  std::vector<DenseTensor> outputs;
  {
    const WithoutGil released;
    predictor.SetTimeLimit(std::chrono::duration<double>(timeout));
    predictor.SetCancelCheck(handles_signals ? SignalCheck() : nullptr);
    // The last run's arrays may be gone by now.
    for (const TensorInfo& input : predictor.inputs()) predictor.Input(input.name) = {};
    for (const auto& [name, array] : arrays) predictor.Input(name) = Borrow(array);
    for (const auto& [name, lod] : lods) predictor.Input(name).set_lod(lod);
    for (const DenseTensor& output : predictor.Run()) {
      // A copy, since the output's slot may be far larger. Nobody will ask for the original.
      outputs.push_back(Detach(output));
      const_cast<DenseTensor&>(output).ResetBuffer();
    }
  }
  nb::list results;
  for (const DenseTensor& output : outputs) {
    results.append(nb::make_tuple(ToNumpy(output), output.lod()));
  }
  return results;
}

Predictor FromMemory(const Array& program, const Array& weights, const PredictorOptions& options,
                     bool keep_copy) {
  const WithoutGil released;
  const auto bytes = [](const Array& array) {
    return std::string_view(static_cast<const char*>(array.data()), array.nbytes());
  };
  const auto open = keep_copy ? Predictor::FromMemory : Predictor::FromMemoryWithoutCopy;
  return open(bytes(program), bytes(weights), options);
}

void MakeOptions(PredictorOptions* self, const std::string& device, int threads, bool optimize,
                 const std::string& params, const Strings& allow_read, const Strings& allow_write,
                 const std::tuple<int, int, int64_t, int64_t>& limits, bool allow_tf32) {
  new (self) PredictorOptions{.place = Place::Parse(device),
                              .threads = threads,
                              .optimize = optimize,
                              .allow_tf32 = allow_tf32,
                              .params = params,
                              .allow_read = allow_read,
                              .allow_write = allow_write,
                              .limits = std::make_from_tuple<Limits>(limits)};
}

}  // namespace

Description Describe(const std::string& name, DataType dtype, const std::optional<LongList>& dims) {
  return {name, dtype == DataType::kUndefined ? std::nullopt : std::optional(ToString(dtype)),
          dims};
}

void BindPredictor(nb::module_& module) {
  const Limits limits;
  module.attr("default_limits") = nb::make_tuple(
      limits.max_block_depth, limits.max_rank, limits.max_loop_passes, limits.max_activation_bytes);
  const nb::call_guard<WithoutGil> without_gil;
  nb::class_<PredictorOptions>(module, "Options").def("__init__", MakeOptions);
  nb::class_<Predictor>(module, "Predictor")
      .def(nb::init<const std::string&, const PredictorOptions&>(), without_gil)
      .def(nb::init<Model, const PredictorOptions&>(), without_gil)
      .def_static("from_memory", FromMemory)
      .def("inputs", [](const Predictor& self) { return DescribeAll(self.inputs()); })
      .def("outputs", [](const Predictor& self) { return DescribeAll(self.outputs()); })
      .def("run", Run)
      .def("cancel", &Predictor::Cancel)
      .def("shrink_memory", &Predictor::ShrinkMemory, without_gil)
      .def("set_seed", &Predictor::SetSeed)
      .def("trim_memory", &Predictor::TrimMemory)
      .def("clone", &Predictor::Clone, without_gil)
      .def("to_model", &Predictor::ToModel, without_gil);
}

}  // namespace scull::python
