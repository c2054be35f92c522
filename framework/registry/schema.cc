#include "framework/registry/schema.h"

#include <algorithm>

#include "framework/core/names.h"

namespace scull {
namespace {

template <typename Spec>
bool Declares(const std::vector<Spec>& specs, std::string_view name) {
  return std::ranges::find(specs, name, &Spec::name) != specs.end();
}

void DropUnusedSlots(VariableNameMap& slots) {
  for (auto& [slot, names] : slots) std::erase(names, "@EMPTY@");
  std::erase_if(slots, [](const auto& slot) { return slot.second.empty(); });
}

// An attribute that names variables is a read like any other, so it becomes an input.
void TurnVariableAttrsIntoInputs(OpDesc& op) {
  std::erase_if(op.attrs, [&](const auto& attr) {
    const AttrType type = attr.second.type();
    if (type != AttrType::kVar && type != AttrType::kVars) return false;
    op.inputs[attr.first] = attr.second.strings();
    return true;
  });
}

void CheckDeclaredSlots(const std::vector<SlotSpec>& specs, const VariableNameMap& slots,
                        const char* side) {
  for (const SlotSpec& spec : specs) {
    const auto found = slots.find(spec.name);
    const size_t count = found == slots.end() ? 0 : found->second.size();
    SCULL_ENFORCE(count > 0 || spec.dispensable, side, " '", spec.name, "' is missing");
    SCULL_ENFORCE(count <= 1 || spec.duplicable, side, " '", spec.name,
                  "' takes one variable, not ", count);
  }
}

void RejectUndeclared(const OpSchema& schema, const OpDesc& op, Origin origin) {
  for (const auto& [slot, names] : op.inputs) {
    const auto is_overridden = [&slot = slot](const AttrSpec& attr) {
      return std::ranges::count(attr.tensor_slots, slot) > 0;
    };
    SCULL_ENFORCE(Declares(schema.inputs, slot) || std::ranges::any_of(schema.attrs, is_overridden),
                  "there is no input '", slot, "'", DidYouMean(slot, NamesOf(schema.inputs)));
  }
  if (origin == Origin::kFile) return;
  for (const auto& [slot, names] : op.outputs) {
    SCULL_ENFORCE(Declares(schema.outputs, slot) || Declares(schema.training_outputs, slot),
                  "there is no output '", slot, "'", DidYouMean(slot, NamesOf(schema.outputs)));
  }
  for (const auto& [name, value] : op.attrs) {
    SCULL_ENFORCE(Declares(schema.attrs, name), "there is no attribute '", name, "'",
                  DidYouMean(name, NamesOf(schema.attrs)));
  }
}

void CheckAttr(const AttrSpec& spec, OpDesc& op) {
  const auto given = op.attrs.find(spec.name);
  const bool is_placeholder = OpSchema::TensorSlot(op, spec) != nullptr;
  // The verifier has to see which blocks an op runs, or a block could run itself without end.
  SCULL_ENFORCE(
      !is_placeholder || (spec.type != AttrType::kBlock && spec.type != AttrType::kBlocks),
      "a block cannot be given as a tensor");
  if (given != op.attrs.end()) {
    if (is_placeholder) return;
    if (given->second.type() != spec.type) given->second = given->second.ConvertTo(spec.type);
    spec.RunChecks(given->second);
  } else if (spec.default_value) {
    op.attrs.emplace(spec.name, *spec.default_value);
  } else {
    SCULL_ENFORCE(is_placeholder, "it is required");
  }
}

}  // namespace

void AttrSpec::RunChecks(const Attribute& value) const {
  for (const auto& check : checks) check(value);
}

const std::string* OpSchema::TensorSlot(const OpDesc& op, const AttrSpec& attr) {
  for (const std::string& slot : attr.tensor_slots) {
    if (op.inputs.contains(slot)) return &slot;
  }
  return nullptr;
}

void OpSchema::Check(OpDesc& op, Origin origin) const {
  TurnVariableAttrsIntoInputs(op);
  DropUnusedSlots(op.inputs);
  DropUnusedSlots(op.outputs);
  if (upgrade) upgrade(op);
  op.type = type;
  if (accepts_anything) return;

  RejectUndeclared(*this, op, origin);
  CheckDeclaredSlots(inputs, op.inputs, "input");
  CheckDeclaredSlots(outputs, op.outputs, "output");
  for (const AttrSpec& spec : attrs) {
    try {
      CheckAttr(spec, op);
    } catch (...) {
      RethrowWithContext(StrCat("attribute '", spec.name, "': "));
    }
  }
}

}  // namespace scull
