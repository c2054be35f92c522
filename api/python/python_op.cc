#include "api/python/python_op.h"

#include <nanobind/stl/string.h>

#include <algorithm>
#include <set>

#include "api/python/gil.h"
#include "framework/registry/first_release.h"
#include "framework/registry/op_precedence.h"
#include "framework/registry/op_table.h"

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
    const OpInfo& info = GetOpInfo(Type());
    const OpSchema& schema = info.schema;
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
      std::vector<DenseTensor> tensors;
      for (size_t i = 0; i < schema.outputs.size(); ++i) {
        const std::string& slot = schema.outputs[i].name;
        tensors.push_back(CopyOf(nb::cast<Array>(results[i])));
        if (const auto traits = info.traits.outputs.find(slot);
            traits != info.traits.outputs.end()) {
          CheckIsLike(slot, tensors.back(), traits->second.dtype.source, scope);
        }
      }
      for (size_t i = 0; i < tensors.size(); ++i) {
        *scope.FindVar(Output(schema.outputs[i].name))->GetMutable<DenseTensor>() =
            std::move(tensors[i]);
      }
    } catch (nb::python_error& error) {
      error.restore();  // such as KeyboardInterrupt, which must get through
      Fail(StatusCode::kCancelled, "the run was interrupted");
    }
  }

  // The ops that follow were chosen on this promise.
  void CheckIsLike(const std::string& slot, const DenseTensor& result, const char* like,
                   const Scope& scope) const {
    const auto& input = scope.FindVar(Input(like))->Get<DenseTensor>();
    SCULL_ENFORCE(result.dtype() == input.dtype() && result.rank() == input.rank(), "result '",
                  slot, "' is ", result.dtype(), result.dims(), ", but like='", like,
                  "' promised the dtype and rank of ", input.dtype(), input.dims());
  }
};

// Schemas and traits hold their texts by pointer, for as long as the process lives.
const char* Kept(const std::string& text) {
  static auto* const texts = new std::set<std::string>;
  return texts->insert(text).first->c_str();
}

// An error about a Paddle 3 model prints the op with its dialect. The op then answers to that name,
// and to the bare one too unless that means something else.
OpSchema SchemaNamed(const std::string& name) {
  if (IsOpNameTaken(name)) Fail(StatusCode::kAlreadyExists, "there already is an op '", name, "'");
  if (!name.starts_with("pd_op.") && !name.starts_with("custom_op.")) {
    return {.type = name, .pir = {PirSpelling()}};
  }
  const std::string bare = name.substr(name.find('.') + 1);
  const bool is_paddles = name.starts_with("pd_op.");
  if (is_paddles && FirstReleaseHadPirName(bare)) {
    Fail(StatusCode::kAlreadyExists, "there already is an op '", name, "'");
  }
  OpSchema schema{.type = name};
  if (is_paddles) schema.pir = {{.name = Kept(bare)}};
  if (!IsOpNameTaken(bare)) schema.older_types = {std::exchange(schema.type, bare)};
  return schema;
}

}  // namespace

std::string RegisterPythonOp(const std::string& name, const std::string& doc,
                             const std::vector<std::string>& inputs,
                             const std::vector<std::string>& outputs, const nb::dict& defaults,
                             const std::string& like) {
  SCULL_ENFORCE(like.empty() || std::ranges::count(inputs, like) > 0, "like='", like,
                "' names none of the op's inputs");
  OpSchema schema = SchemaNamed(name);
  schema.doc = doc;
  OpTraits traits;
  for (const std::string& slot : inputs) schema.inputs.push_back({slot});
  for (const std::string& slot : outputs) {
    schema.outputs.push_back({slot});
    if (!like.empty())
      traits.outputs[slot] = {{.source = Kept(like)}, {.source = Kept(like), .value = 0}};
  }
  for (const auto& [attr, value] : ToAttributes(defaults))
    schema.attrs.push_back({attr, value.type(), "", value});

  if (!caller) caller = nb::object(nb::module_::import_("scull._ops").attr("call")).release();
  std::string type = schema.type;
  detail::RegisterOp(std::move(schema), detail::NewOperator<PythonOp>, true, SCULL_HERE);
  SetTraits(type, std::move(traits), SCULL_HERE);
  return type;
}

}  // namespace scull::python
