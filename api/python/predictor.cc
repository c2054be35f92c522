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

// The predictor then keeps no hold on the caller's memory, and its LoD is the caller's to give.
DenseTensor Lent(const DenseTensor& tensor) {
  DenseTensor lent(tensor.dtype(), tensor.dims());
  lent.ResetBuffer(std::make_shared<Buffer>(
      Buffer{const_cast<void*>(tensor.raw_data()), tensor.bytes(), tensor.place()}));
  return lent;
}

struct Options {
  PredictorOptions common;
  Predictor::DeviceSettings device;
};

nb::list Run(Predictor& predictor, const std::map<std::string, Array>& arrays,
             const std::map<std::string, DenseTensor>& on_devices,
             const std::map<std::string, LoD>& lods, double timeout, bool handles_signals) {
  std::vector<DenseTensor> outputs;
  {
    const WithoutGil released;
    predictor.SetTimeLimit(std::chrono::duration<double>(timeout));
    predictor.SetCancelCheck(handles_signals ? SignalCheck() : nullptr);
    // The last run's arrays may be gone by now.
    for (const TensorInfo& input : predictor.inputs()) predictor.Input(input.name) = {};
    for (const auto& [name, array] : arrays) predictor.Input(name) = Borrow(array);
    for (const auto& [name, tensor] : on_devices) predictor.Input(name) = Lent(tensor);
    for (const auto& [name, lod] : lods) predictor.Input(name).set_lod(lod);
    for (const DenseTensor& output : predictor.Run()) {
      // A copy, since the output's slot may be far larger. Nobody will ask for the original.
      outputs.push_back(output.place().is_cpu() ? Detach(output) : output);
      const_cast<DenseTensor&>(output).ResetBuffer();
    }
  }
  nb::list results;
  for (const DenseTensor& output : outputs) {
    results.append(nb::make_tuple(
        output.place().is_cpu() ? ToNumpy(output) : nb::cast(output, nb::rv_policy::copy),
        output.lod()));
  }
  return results;
}

Predictor FromMemory(const Array& program, const Array& weights, const Options& options,
                     bool keep_copy) {
  const WithoutGil released;
  const auto bytes = [](const Array& array) {
    return std::string_view(static_cast<const char*>(array.data()), array.nbytes());
  };
  return Predictor::FromBytes(bytes(program), bytes(weights), keep_copy, options.common,
                              options.device);
}

template <typename Source>
void Open(Predictor* self, Source model, const Options& options) {
  const WithoutGil released;
  new (self) Predictor(std::move(model), options.common, options.device);
}

void MakeOptions(Options* self, const std::string& device, int threads, bool optimize,
                 const std::string& params, const Strings& allow_read, const Strings& allow_write,
                 const std::tuple<int, int, int64_t, int64_t>& limits, bool allow_tf32,
                 const std::string& precision, bool outputs_on_device) {
  new (self) Options{{.place = Place::Parse(device),
                      .threads = threads,
                      .optimize = optimize,
                      .allow_tf32 = allow_tf32,
                      .params = params,
                      .allow_read = allow_read,
                      .allow_write = allow_write,
                      .limits = std::make_from_tuple<Limits>(limits)},
                     {DataTypeFromName(precision), outputs_on_device}};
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
  nb::class_<Options>(module, "Options").def("__init__", MakeOptions);
  nb::class_<Predictor>(module, "Predictor")
      .def("__init__", Open<std::string>)
      .def("__init__", Open<Model>)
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
