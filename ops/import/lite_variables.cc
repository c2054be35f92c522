#include <absl/container/flat_hash_map.h>

#include "ops/import/block_writer.h"
#include "ops/import/lite.h"

namespace scull {
namespace {

// Each block declares again whatever it uses, which in Paddle would hide the outer variable. Only
// a tensor array that one body alone uses stays there, so that each pass starts with it empty.
void MergeScopes(Program& program) {
  absl::flat_hash_map<std::string, int> declarations;
  for (const Block& block : program.blocks) {
    for (const auto& [name, var] : block.vars) ++declarations[name];
  }
  for (Block& body : std::span(program.blocks).subspan(1)) {
    std::erase_if(body.vars, [&](const auto& var) {
      if (var.second.kind == VarKind::kTensorArray && declarations[var.first] == 1) return false;
      program.blocks[0].vars.insert(var);
      return true;
    });
  }
}

// The converter gives a tensor array a new name at each write, and `write_back` pools the entries.
void RejoinArrays(Program& program) {
  absl::flat_hash_map<std::string, std::string> first_names;
  for (Block& block : program.blocks) {
    std::map<std::string, VarDesc, std::less<>> rejoined;
    std::erase_if(block.vars, [&](const auto& var) {
      const size_t suffix = var.first.rfind("__Mangled_");
      if (var.second.kind != VarKind::kTensorArray || suffix == std::string::npos) return false;
      rejoined.emplace(first_names[var.first] = var.first.substr(0, suffix), var.second);
      return true;
    });
    block.vars.merge(rejoined);
  }
  for (Block& block : program.blocks) {
    std::erase_if(block.ops, [](const OpDesc& op) {
      return op.type == "write_back" && AttrOr<bool>(op, "tensor_array_copy");
    });
    for (OpDesc& op : block.ops) {
      op.inputs.erase("FakeAssociatedX");  // these two only keep reads and writes in order
      op.outputs.erase("FakeAssociatedOut");
      for (VariableNameMap* slots : {&op.inputs, &op.outputs}) {
        for (auto& [slot, names] : *slots) {
          for (std::string& name : names) {
            const auto found = first_names.find(name);
            if (found != first_names.end()) name = found->second;
          }
        }
      }
    }
  }
}

void WidenHalves(Block& block) {
  for (auto& [name, var] : block.vars) {
    if (var.dtype == DataType::kFloat16 && !var.persistable) var.dtype = DataType::kFloat32;
  }
  for (OpDesc& op : block.ops) {
    for (const char* name : {"dtype", "in_dtype", "out_dtype"}) {
      const auto found = op.attrs.find(name);
      if (found != op.attrs.end() && found->second == Attribute(DataType::kFloat16)) {
        found->second = DataType::kFloat32;
      }
    }
  }
}

}  // namespace

void LowerLiteVariables(Program& program) {
  RejoinArrays(program);
  MergeScopes(program);
  for (Block& block : program.blocks) WidenHalves(block);
}

}  // namespace scull
