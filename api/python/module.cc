// scull._core: the thinnest binding that works. The package's Python files give it its manners.

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "api/plugin.h"
#include "api/python/device_arrays.h"
#include "api/python/gil.h"
#include "api/python/predictor.h"
#include "api/python/python_op.h"
#include "api/save.h"
#include "framework/formats/program_proto.h"
#include "framework/formats/weights_index.h"
#include "framework/program/builder.h"
#include "framework/registry/op_registry.h"

namespace scull::python {
namespace {

using Strings = std::vector<std::string>;
using Arrays = std::map<std::string, Array>;
using Permissions = std::tuple<bool, std::string, Strings, Strings>;

nb::dict ToDict(const NamedTensors& tensors) {
  nb::dict arrays;
  for (const auto& [name, tensor] : tensors) arrays[name.c_str()] = ToNumpy(Detach(tensor));
  return arrays;
}

NamedTensors CopiesOf(const Arrays& arrays) {
  NamedTensors tensors;
  for (const auto& [name, array] : arrays) tensors[name] = CopyOf(array);
  return tensors;
}

void BindModel(nb::module_& module) {
  using State = std::tuple<nb::bytes, Arrays, Permissions>;
  nb::class_<Model>(module, "Model")
      .def_static("load", LoadModel, nb::call_guard<WithoutGil>())
      .def(
          "save",
          [](const Model& self, const std::string& prefix, int layout, bool fp16) {
            SaveModel(self, prefix, {static_cast<WeightsLayout>(layout), fp16});
          },
          nb::call_guard<WithoutGil>())
      .def("weights", [](const Model& self) { return ToDict(self.weights); })
      .def("with_weights",
           [](Model self, const Arrays& arrays) {
             for (auto& [name, tensor] : CopiesOf(arrays)) {
               SCULL_ENFORCE(self.weights.contains(name), "the model has no weight '", name, "'");
               SCULL_ENFORCE_EQ(ToString(tensor), ToString(self.weights[name]), "weight '", name,
                                "'");
               self.weights[name] = tensor;
             }
             return self;
           })
      .def("__getstate__",
           [](const Model& self) {
             const std::string program = SerializeProgramDesc(self.program);
             const FilePermissions& files = self.program.file_permissions;
             return nb::make_tuple(nb::bytes(program.data(), program.size()), ToDict(self.weights),
                                   Permissions{files.unrestricted, files.base_folder,
                                               files.readable, files.writable});
           })
      .def("__setstate__", [](Model* self, const State& state) {
        const auto& [program, weights, files] = state;
        Model model{ParseProgramDesc({program.c_str(), program.size()}), CopiesOf(weights)};
        model.program.file_permissions =
            std::apply([](const auto&... field) { return FilePermissions{field...}; }, files);
        new (self) Model(std::move(model));
      });
}

void BindBuilder(nb::module_& module) {
  nb::class_<Value>(module, "Value").def("describe", [](const Value& self) {
    return Describe(self.name(), self.desc().dtype, self.desc().dims);
  });
  nb::class_<ProgramBuilder>(module, "Builder")
      .def(nb::init<>())
      .def("input",
           [](ProgramBuilder& self, const std::string& name, const std::string& dtype,
              const LongList& dims) {
             return self.Input(name, DataTypeFromName(dtype), DDim(dims));
           })
      .def("parameter", [](ProgramBuilder& self, const std::string& name,
                           const Array& value) { return self.Parameter(name, CopyOf(value)); })
      .def("output", &ProgramBuilder::Output)
      .def("op",
           [](ProgramBuilder& self, const std::string& type,
              const std::map<std::string, std::vector<Value>>& inputs, const nb::dict& attrs,
              const std::map<std::string, int>& counts) {
             std::vector<ProgramBuilder::Slot> slots;
             for (const auto& [slot, values] : inputs) slots.emplace_back(slot, values);
             auto by_slot = self.OpWithOutputs(type, slots, ToAttributes(attrs), counts);
             std::vector<std::pair<std::string, std::vector<Value>>> in_order;
             for (const SlotSpec& slot : OpRegistry::Schema(type).outputs)
               in_order.emplace_back(slot.name, by_slot[slot.name]);
             return in_order;
           })
      .def("build", [](const ProgramBuilder& self) { return self.Build(); });
}

nb::dict LoadWeightsFile(const std::string& path) {
  Strings names;
  for (const auto& [name, description] : ListWeights(ByteSource::File(path))) names.push_back(name);
  Scope scope;
  if (!names.empty())
    OpRegistry::CreateOp("load_combine", {}, {{"Out", names}}, {{"file_path", path}})
        ->Run(scope, CPUPlace());
  nb::dict arrays;
  for (const std::string& name : names) {
    arrays[name.c_str()] = ToNumpy(Detach(scope.Var(name)->Get<DenseTensor>()));
    scope.Var(name)->Clear();
  }
  return arrays;
}

void SaveWeightsFile(const std::string& path, const Arrays& arrays, const std::string& format) {
  Scope scope;
  for (const auto& [name, array] : arrays)
    *scope.Var(name)->GetMutable<DenseTensor>() = Borrow(array);
  OpRegistry::CreateOp("save_combine", {{"X", scope.LocalVarNames()}}, {},
                       {{"file_path", path}, {"format", format}})
      ->Run(scope, CPUPlace());
}

void BindErrors(nb::module_& module) {
  const auto add = [&](const char* name, nb::handle base, const char* doc) {
    const std::string full_name = StrCat("scull.", name);
    const nb::handle type = PyErr_NewExceptionWithDoc(full_name.c_str(), doc, base.ptr(), nullptr);
    module.attr(name) = type;
    return type;
  };
  static const nb::handle error_type = add(
      "Error", PyExc_RuntimeError, "A bad model, input or request; the message names the cause.");
  static const nb::handle cancelled_type =
      add("Cancelled", error_type, "A run was ended early. The predictor is still usable.");
  static const nb::handle timed_out_type =
      add("TimedOut", cancelled_type, "A run passed its timeout.");
  nb::register_exception_translator([](const std::exception_ptr& caught, void*) {
    try {
      std::rethrow_exception(caught);
    } catch (const Error& error) {
      if (PyErr_Occurred()) return;  // what a signal handler raised is the cause
      const nb::handle type = error.code() == StatusCode::kCancelled          ? cancelled_type
                              : error.code() == StatusCode::kDeadlineExceeded ? timed_out_type
                                                                              : error_type;
      // A message may quote a damaged file, so it need not be UTF-8.
      PyErr_Format(type.ptr(), "%s", error.what());
    }
  });
}

}  // namespace

NB_MODULE(_core, module) {
  // A daemon thread's objects are never freed, and that is no leak.
  nb::set_leak_warnings(false);
  BindErrors(module);
  module.attr("version") = SCULL_VERSION;
  BindDeviceArrays(module);
  BindPredictor(module);
  BindModel(module);
  BindBuilder(module);
  module.def("load_weights", LoadWeightsFile);
  module.def("save_weights", SaveWeightsFile);
  module.def("load_plugin", LoadPlugin);
  module.def("register_op", RegisterPythonOp);
}

}  // namespace scull::python
