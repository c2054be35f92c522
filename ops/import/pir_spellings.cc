#include "ops/import/pir_spellings.h"

#include <absl/strings/str_split.h>

#include "framework/registry/first_release.h"
#include "framework/registry/op_precedence.h"
#include "framework/registry/op_table.h"

namespace scull {
namespace {

constexpr std::string_view kOwnDialect = "pd_op.";
constexpr std::string_view kOneDnnDialect = "onednn_op.";  // the same ops, once optimised
constexpr std::string_view kCustomDialect = "custom_op.";

std::vector<std::string> Words(const char* list) {
  return absl::StrSplit(list, absl::ByAnyChar(", ="), absl::SkipEmpty());
}

std::vector<std::string> SlotsByPosition(const char* spelled, const std::vector<SlotSpec>& specs) {
  if (spelled != nullptr) return Words(spelled);
  std::vector<std::string> slots;
  for (const SlotSpec& spec : specs) slots.push_back(spec.name);
  return slots;
}

// Two positions may name one list slot, which then holds both in order.
void Append(PirSpellings::Variables variables, const std::string& slot, VariableNameMap& slots) {
  if (slot == "_") return;
  for (std::string& variable : variables) slots[slot].push_back(std::move(variable));
}

}  // namespace

PirSpellings::PirSpellings() {
  if (CurrentOpEpoch() == OpEpoch::kBuiltInFirst) {  // users have defined none
    for (const OpInfo* op : BuiltInOps()) Add(*op, false);
    return;
  }
  for (const std::string& type : OpRegistry::Types()) {
    Add(type, false);
    if (const std::string ours = StrCat(kBuiltInOpPrefix, type);
        IsUsersOp(type) && OpRegistry::Has(ours)) {
      Add(ours, true);
    }
  }
}

void PirSpellings::Add(const std::string& type, bool has_given_way) try {
  Add(GetOpInfo(type), has_given_way);
} catch (const Error&) {
  return;  // one wrongly registered op must not stop the programs that do not use it
}

// Of two claims to a name the first wins, but a user's beats one that the first release lacked.
void PirSpellings::Add(const OpInfo& op, bool has_given_way) {
  for (const PirSpelling& spelling : op.schema.pir) {
    const std::string name = spelling.name ? spelling.name : op.schema.type;
    if (has_given_way && !FirstReleaseHadPirName(name)) continue;
    const Entry entry{&op.schema, &spelling, !op.traits.is_built_in};
    Entry& held = by_name_.emplace(StrCat(kOwnDialect, name), entry).first->second;
    if (entry.is_users && !held.is_users && !FirstReleaseHadPirName(name)) held = entry;
  }
}

PirSpellings::Entry PirSpellings::Find(std::string_view name) const {
  if (const auto found = by_name_.find(std::string(name)); found != by_name_.end()) {
    return found->second;
  }
  if (name.starts_with(kOneDnnDialect) && !OpRegistry::Has(name)) {
    return Find(StrCat(kOwnDialect, name.substr(kOneDnnDialect.size())));
  }
  if (name.starts_with(kCustomDialect)) {
    static constexpr PirSpelling kAsDeclared;
    const std::string_view type = name.substr(kCustomDialect.size());
    if (OpRegistry::Has(type)) return {&OpRegistry::Schema(type), &kAsDeclared, IsUsersOp(type)};
  }
  return {};
}

OpDesc PirSpellings::Translate(std::string_view name, std::vector<Variables> operands,
                               std::vector<Variables> results, AttributeMap attrs) const {
  // Before Paddle 3.3, this was the name of the fused op.
  if (name == "pd_op.rms_norm" && attrs.contains("quant_scale"))
    name = "pd_op.fused_rms_norm_quant";
  Entry entry = Find(name);
  if (name.ends_with('_') && !entry.is_users) {  // an in-place op is read as the plain one
    const Entry plain = Find(name.substr(0, name.size() - 1));
    const std::string_view bare = name.substr(name.find('.') + 1);
    if (!entry.schema || (plain.is_users && !FirstReleaseHadPirName(bare))) entry = plain;
  }
  const OpSchema* schema = entry.schema;
  const PirSpelling* spelling = entry.spelling;

  OpDesc op{.attrs = std::move(attrs)};
  if (!schema) {
    // The prefix keeps a bare name from being taken for a legacy op, which may mean something else.
    op.type = StrCat(name.find('.') == name.npos ? kOwnDialect : "", name);
    for (Variables& operand : operands) Append(std::move(operand), "X", op.inputs);
    for (Variables& result : results) Append(std::move(result), "Out", op.outputs);
    return op;
  }

  op.type = schema->type;
  const std::vector<std::string> inputs = SlotsByPosition(spelling->operands, schema->inputs);
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].empty()) continue;
    SCULL_ENFORCE(i < inputs.size(), "it has ", operands.size(), " operands, and Scull knows of ",
                  inputs.size());
    Append(std::move(operands[i]), inputs[i], op.inputs);
  }
  const std::vector<std::string> outputs = SlotsByPosition(spelling->results, schema->outputs);
  for (size_t i = 0; i < std::min(results.size(), outputs.size()); ++i) {
    Append(std::move(results[i]), outputs[i], op.outputs);
  }
  if (spelling->renamed) {
    const std::vector<std::string> pairs = Words(spelling->renamed);
    for (size_t i = 0; i + 1 < pairs.size(); i += 2) op.RenameAttr(pairs[i], pairs[i + 1]);
  }
  if (spelling->adjust) spelling->adjust(op);
  return op;
}

}  // namespace scull
