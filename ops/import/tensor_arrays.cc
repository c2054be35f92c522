#include "ops/import/lowerings.h"

namespace scull {
namespace {

bool IsArray(const Program& program, int block, const std::vector<std::string>& slot) {
  const VarDesc* var = slot.size() == 1 ? program.FindVar(block, slot.front()) : nullptr;
  return var != nullptr && var->kind == VarKind::kTensorArray;
}

OpDesc SliceOfArray(const OpDesc& slice, bool gives_array) {
  OpDesc op{gives_array ? "slice_array" : "read_from_array",
            {{"X", slice.Inputs("Input")}},
            slice.outputs};
  const auto take = [&](const char* attr, const std::string& tensor, const char* as) {
    const std::vector<std::string>& whole = slice.Inputs(tensor);
    op.inputs[as] = whole.empty() ? slice.Inputs(tensor + "List") : whole;
    if (slice.attrs.contains(attr) && op.inputs[as].empty()) op.attrs[as] = slice.GetAttr(attr);
  };
  take("starts", "StartsTensor", gives_array ? "starts" : "I");
  if (gives_array) take("ends", "EndsTensor", "ends");
  return op;
}

}  // namespace

void LowerTensorArrays(Program& program) {
  for (int index = 0; index < std::ssize(program.blocks); ++index) {
    Block& block = program.blocks[index];
    for (OpDesc& op : block.ops) {
      if (op.type == "assign" && IsArray(program, index, op.Inputs("X"))) {
        op = {"assign_array", op.inputs, op.outputs};
      } else if (op.type == "slice" && IsArray(program, index, op.Inputs("Input"))) {
        op = SliceOfArray(op, IsArray(program, index, op.Outputs("Out")));
      }
    }
    std::vector<OpDesc> creations;
    for (const auto& [name, var] : block.vars) {
      if (var.kind != VarKind::kTensorArray || var.persistable) continue;
      creations.push_back({"create_array", {}, {{"Out", {name}}}});
    }
    block.ops.insert(block.ops.begin(), creations.begin(), creations.end());
  }
}

}  // namespace scull
