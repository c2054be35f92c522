#include "ops/passes/value_types.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "framework/registry/op_table.h"

namespace scull {
namespace {

// Real programs settle in two or three.
constexpr int kMostSweeps = 8;

ValueType TypeOfInput(const VarDesc* input) {
  if (!input) return {};
  const bool has_rank = input->dims && !input->dims->empty();
  return {input->dtype, has_rank ? static_cast<int>(input->dims->size()) : ValueType::kUnknownRank};
}

}  // namespace

struct ValueTypes::Table : absl::flat_hash_map<std::string, ValueType> {};

// A variable that several ops write, as in a loop, has what their results have in common. So the
// sweeps over the program go on until none of them takes anything back.
ValueTypes::ValueTypes(const Model& model) : types_(std::make_unique<Table>()) {
  for (const auto& [name, var] : model.program.blocks[0].vars) {
    if (var.persistable) (*types_)[name] = {};  // the host may set it
  }
  // If it sets one of these, the model is compiled again without it.
  for (const auto& [name, weight] : model.weights)
    (*types_)[name] = {weight.dtype(), weight.rank()};
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    std::vector<bool> visited(model.program.blocks.size());
    if (!Sweep(model.program, 0, visited)) return;
  }
  types_->clear();
}

ValueTypes::~ValueTypes() = default;

bool ValueTypes::Sweep(const Program& program, int block, std::vector<bool>& visited) {
  if (visited[block]) return false;
  visited[block] = true;
  bool has_changed = false;
  const auto write = [&](const std::string& name, ValueType type) {
    ValueType& known = types_->try_emplace(name, type).first->second;
    has_changed |= known != Common(known, type);
    known = Common(known, type);
  };
  for (const OpDesc& op : program.blocks[block].ops) {
    const std::vector<int> bodies = op.SubBlocks();
    for (const int body : bodies) has_changed |= Sweep(program, body, visited);
    if (op.type == "feed") {
      write(op.Output("Out"), TypeOfInput(program.FindVar(0, op.Output("Out"))));
    } else if (bodies.empty() || !GetOpInfo(op.type).traits.is_built_in) {
      ForEachOutput(op, write);  // a loop's or branch's own outputs only list what its body writes
    }
  }
  return has_changed;
}

ValueType ValueTypes::operator[](const std::string& name) const {
  const auto found = types_->find(name);
  return found == types_->end() || found->second.dtype == kNoElements ? ValueType() : found->second;
}

void ValueTypes::Learn(const std::string& name, ValueType type) {
  ValueType& known = (*types_)[name];
  if (type.dtype != DataType::kUndefined) known.dtype = type.dtype;
  if (type.rank != ValueType::kUnknownRank) known.rank = type.rank;
}

void ValueTypes::ForEachOutput(const OpDesc& op,
                               FunctionRef<void(const std::string&, ValueType)> use) const {
  const auto lookup = [&](const std::string& name) {
    const auto found = types_->find(name);
    return found == types_->end() ? ValueType() : found->second;
  };
  const OpInfo& info = GetOpInfo(op.type);
  const TypeContext context(info.schema, op, lookup);
  for (const auto& [slot, names] : op.outputs) {
    const auto output = std::ranges::find(info.schema.outputs, slot, &SlotSpec::name);
    const bool is_declared = output != info.schema.outputs.end();
    const ValueType type =
        is_declared ? InferType(info.schema, info.traits, *output, context) : ValueType();
    const auto is_source = [&](const std::string& input) { return AfterWriting(input) == slot; };
    const auto source = std::ranges::find_if(info.traits.written_inputs, is_source);
    for (size_t i = 0; i < names.size(); ++i) {
      use(names[i], source == info.traits.written_inputs.end() ? type : context.Input(*source, i));
    }
  }
}

}  // namespace scull
