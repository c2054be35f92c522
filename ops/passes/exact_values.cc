#include "ops/passes/exact_values.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "framework/registry/op_table.h"

namespace scull {
namespace {

void AddOperands(const OpDesc& op, std::vector<std::string>& names) {
  const std::vector<SlotSpec>& specs = OpRegistry::Schema(op.type).inputs;
  for (const auto& [slot, operands] : op.inputs) {
    const auto spec = std::ranges::find(specs, slot, &SlotSpec::name);
    if (spec == specs.end() || spec->use != SlotUse::kShapeOnly)
      names.insert(names.end(), operands.begin(), operands.end());
  }
}

// Such an attribute may become a size or an index, as the scale of a resize does.
void AddAttributeTensors(const OpDesc& op, std::vector<std::string>& names) {
  for (const AttrSpec& attr : OpRegistry::Schema(op.type).attrs) {
    if (const std::string* slot = OpSchema::TensorSlot(op, attr))
      names.insert(names.end(), op.Inputs(*slot).begin(), op.Inputs(*slot).end());
  }
}

}  // namespace

NameSet FindExactValues(const std::vector<const OpDesc*>& ops, std::vector<std::string> known) {
  absl::flat_hash_map<std::string, std::vector<size_t>> writers;
  for (size_t i = 0; i < ops.size(); ++i) {
    const OpDesc& op = *ops[i];
    const OpTraits& traits = GetOpInfo(op.type).traits;
    if (traits.stepwise(op)) AddOperands(op, known);
    if (!traits.elementwise(op)) AddAttributeTensors(op, known);
    if (traits.inexact(op) || !op.SubBlocks().empty()) continue;
    for (const std::string& name : op.OutputNames()) writers[name].push_back(i);
  }
  NameSet exact;
  std::vector<bool> is_followed(ops.size());
  while (!known.empty()) {
    const auto [name, is_new] = exact.insert(std::move(known.back()));
    known.pop_back();
    if (!is_new) continue;
    for (const size_t i : writers[*name]) {
      if (!is_followed[i]) AddOperands(*ops[i], known);
      is_followed[i] = true;
    }
  }
  return exact;
}

}  // namespace scull
