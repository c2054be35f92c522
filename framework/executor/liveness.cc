#include "framework/executor/liveness.h"

#include <absl/container/flat_hash_map.h>

#include "framework/registry/op_registry.h"

namespace scull {
namespace {

// A variable that a body writes before it reads, and that nothing outside touches, dies in that
// body, pass after pass. Any other may carry a value from one pass to the next, so it lives until
// the last op of block 0 that touches it, directly or through its bodies.
struct Life {
  int block;
  size_t last_op;  // of that block
  size_t last_outermost_op;
  bool is_local;
};

class LifeFinder {
 public:
  explicit LifeFinder(const Program& program)
      : program_(program),
        position_(program.blocks.size(), kNotEntered),
        last_touch_(program.blocks.size()) {
    for (const Block& block : program.blocks) last_uses_.emplace_back(block.ops.size());
  }

  void Walk(int block) {
    entered_.push_back(block);
    last_touch_[block].clear();
    const std::vector<OpDesc>& ops = program_.blocks[block].ops;
    for (size_t i = 0; i < ops.size(); ++i) {
      position_[block] = i;
      Touch(block, ops[i].inputs, false);
      for (const int body : ops[i].SubBlocks()) Walk(body);
      if (OpRegistry::Schema(ops[i].type).pure) NoteOverwrites(block, ops[i]);
      Touch(block, ops[i].outputs, true);
    }
    position_[block] = kNotEntered;
    entered_.pop_back();
  }

  LastUses Result() && {
    for (const auto& [name, life] : lives_) {
      (life.is_local ? last_uses_[life.block][life.last_op] : last_uses_[0][life.last_outermost_op])
          .for_good.push_back(name);
    }
    return std::move(last_uses_);
  }

 private:
  static constexpr size_t kNotEntered = -1;

  void Touch(int block, const VariableNameMap& slots, bool is_write) {
    for (const auto& [slot, names] : slots) {
      for (const std::string& name : names) {
        for (const int outer : entered_) last_touch_[outer][name] = position_[outer];
        const VarDesc* var = program_.FindVar(block, name);
        if (var && var->persistable) continue;
        const bool is_defined_here = is_write && (!var || var->kind == VarKind::kDenseTensor);
        Life& life = lives_.try_emplace(name, Life{block, 0, 0, is_defined_here}).first->second;
        life.last_op = position_[life.block];
        life.last_outermost_op = position_[0];
        if (life.last_op == kNotEntered) life.is_local = false;
      }
    }
  }

  // A variable that a loop carries lives long, but each of its values dies at the last read before
  // the next is stored. Only then can `out[i] = x` take over the buffer of the last pass.
  void NoteOverwrites(int block, const OpDesc& op) {
    for (const std::string& name : op.OutputNames()) {
      if (const auto touch = last_touch_[block].find(name); touch != last_touch_[block].end()) {
        last_uses_[block][touch->second].until_overwritten.push_back(touch->first);
      } else if (const auto life = lives_.find(name); life != lives_.end()) {
        // This block never reads the value that it was entered with.
        last_uses_[block][0].until_overwritten.push_back(life->first);
      }
    }
  }

  const Program& program_;
  std::vector<int> entered_;
  std::vector<size_t> position_;  // of the op being walked, in each block that we are inside
  absl::flat_hash_map<std::string_view, Life> lives_;
  // For each block, the last op so far that touches a variable, itself or through its bodies.
  std::vector<absl::flat_hash_map<std::string_view, size_t>> last_touch_;
  LastUses last_uses_;
};

}  // namespace

LastUses FindLastUses(const Program& program) {
  LifeFinder finder(program);
  finder.Walk(0);
  return std::move(finder).Result();
}

}  // namespace scull
