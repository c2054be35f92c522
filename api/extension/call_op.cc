#include "api/extension/call_op.h"

#include <algorithm>

#include "framework/registry/bound_op.h"
#include "framework/registry/op_precedence.h"

namespace scull::plugins {

void CallOp(const KernelCall& call, const char* place, std::string_view type,
            std::span<const scull_op_argument> inputs, std::span<const scull_op_attr> attrs,
            std::span<scull_op_argument> outputs) try {
  SCULL_ENFORCE(!type.starts_with('_'), "it is private");
  const DeviceContext& device = call.DeviceOf(place);
  // A user's op may have the name of the built-in one that a kernel was written for.
  const std::string built_in = StrCat(kBuiltInOpPrefix, type);
  OpDesc desc{OpRegistry::Has(built_in) ? built_in : std::string(type)};
  Scope scope;
  int variable_count = 0;
  const auto add = [&](VariableNameMap& slots, const char* slot) {
    std::vector<std::string>& names = slots[std::string(TextOf(slot, "the name of a slot"))];
    return scope.Var(names.emplace_back(StrCat(variable_count++)));
  };
  for (const auto& [slot, tensor] : inputs) {
    *add(desc.inputs, slot)->GetMutable<DenseTensor>() = Handle::TensorOf(tensor);
  }
  std::vector<const Variable*> results;
  for (const scull_op_argument& output : outputs) results.push_back(add(desc.outputs, output.slot));
  for (const scull_op_attr& attr : attrs) {
    Attribute value = ToAttribute(attr);
    desc.attrs[attr.name] = std::move(value);
  }

  const auto op = OpRegistry::CreateOp(std::move(desc), Origin::kCode);
  OpHost host(device.place(), call.context().file_permissions(), call.context().limits());
  BoundOp bound(*op, scope, host);
  bound.Refresh();
  bound.Compute();
  call.cpu().CheckIndexFault();

  // The kernel may write to a result, so one that is only a view of an input will not do.
  std::vector<Handle::Reference> handles;
  for (const Variable* variable : results) {
    const auto& result = variable->Get<DenseTensor>();
    const bool is_view = std::ranges::any_of(inputs, [&](const scull_op_argument& input) {
      return Handle::TensorOf(input.tensor).buffer() == result.buffer();
    });
    const bool needs_copy = is_view || result.place() != device.place();
    handles.push_back(needs_copy ? call.Copy(place, result) : Handle::Of(result));
  }
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i].tensor = handles[i].release();
} catch (...) {
  RethrowWithContext(StrCat("its call of ", type, ": "));
}

}  // namespace scull::plugins
