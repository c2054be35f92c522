#include "api/python/python_op.h"

#include <nanobind/stl/string.h>

#include "api/python/gil.h"
#include "framework/registry/op_registry.h"

namespace scull::python {
namespace {

nb::handle caller;  // scull._ops.call, which is never let go of

// Python code may give up the GIL and ask for it again, so all of it runs within this one call.
nb::object CallFunction(const nb::tuple& arguments) {
  PyObject* results =
      SleepIfExiting([&] { return PyObject_CallObject(caller.ptr(), arguments.ptr()); });
  if (!results) throw nb::python_error();
  return nb::steal(results);
}

class PythonOp final : public OperatorBase {
 public:
  using OperatorBase::OperatorBase;

 private:
  void RunImpl(const Scope& scope, const Place&) const override {
    const OpSchema& schema = OpRegistry::Schema(Type());
    const WithGil gil;
    try {
      nb::list arrays;
      for (const SlotSpec& slot : schema.inputs) {
        arrays.append(ToNumpy(Detach(scope.FindVar(Input(slot.name))->Get<DenseTensor>())));
      }
      nb::dict attrs;
      for (const AttrSpec& attr : schema.attrs)
        attrs[attr.name.c_str()] = ToPython(desc().GetAttr(attr.name));
      const nb::object results = CallFunction(nb::make_tuple(Type(), arrays, attrs));
      SCULL_ENFORCE(!nb::isinstance<nb::str>(results), nb::cast<std::string>(results));
      SCULL_ENFORCE_EQ(nb::len(results), schema.outputs.size(), "number of arrays returned");
      for (size_t i = 0; i < schema.outputs.size(); ++i) {
        *scope.FindVar(Output(schema.outputs[i].name))->GetMutable<DenseTensor>() =
            CopyOf(nb::cast<Array>(results[i]));
      }
    } catch (nb::python_error& error) {
      error.restore();  // such as KeyboardInterrupt, which must get through
      Fail(StatusCode::kCancelled, "the run was interrupted");
    }
  }
};

}  // namespace

void RegisterPythonOp(const std::string& type, const std::string& doc,
                      const std::vector<std::string>& inputs,
                      const std::vector<std::string>& outputs, const nb::dict& defaults) {
  if (OpRegistry::Has(type))
    Fail(StatusCode::kAlreadyExists, "there already is an op '", type, "'");
  if (!caller) caller = nb::object(nb::module_::import_("scull._ops").attr("call")).release();
  OpSchema schema{.type = type, .doc = doc, .pir = {PirSpelling()}};
  for (const std::string& name : inputs) schema.inputs.push_back({name});
  for (const std::string& name : outputs) schema.outputs.push_back({name});
  for (const auto& [name, value] : ToAttributes(defaults))
    schema.attrs.push_back({name, value.type(), "", value});
  detail::RegisterOp(std::move(schema), detail::NewOperator<PythonOp>, true, SCULL_HERE);
}

}  // namespace scull::python
