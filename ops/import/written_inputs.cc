#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "framework/program/variables.h"
#include "framework/registry/op_table.h"
#include "ops/import/lowerings.h"

namespace scull {
namespace {

class WriteLowering {
 public:
  explicit WriteLowering(Program& program) : program_(program) {
    Survey(0);
    for (const std::string& name : program.InputNames()) uses_[name].is_fed = true;
    position_ = 0;
  }

  void Lower(int block) {
    for (OpDesc& op : std::exchange(program_.blocks[block].ops, {})) {
      ++position_;
      // A body's ops may make stand-ins, which come before the op that runs the body.
      for (const int body : op.SubBlocks()) Lower(body);
      const std::vector<OpDesc> assignments = LowerOp(op, block);
      std::vector<OpDesc>& ops = program_.blocks[block].ops;
      ops.push_back(std::move(op));
      ops.insert(ops.end(), assignments.begin(), assignments.end());
      if (block == 0) AddStandIns(assignments.size() + 1);
    }
  }

 private:
  struct Uses {
    int last_read = -1;
    int defining_block = -1;  // if it is written there before anything reads it
    bool is_written = false;
    bool is_fed = false;
  };

  void Survey(int block) {
    for (const OpDesc& op : program_.blocks[block].ops) {
      for (const std::string& name : op.InputNames()) uses_[name].last_read = position_;
      ++position_;
      for (const int body : op.SubBlocks()) Survey(body);
      for (const std::string& name : op.OutputNames()) {
        Uses& uses = uses_[name];
        if (!uses.is_written && uses.last_read < 0) uses.defining_block = block;
        uses.is_written = true;
      }
    }
  }

  // A body may run again, and then reads what it has not defined itself.
  bool IsReadLater(const std::string& name, int block) {
    const Uses& uses = uses_[name];
    return uses.last_read >= position_ || (block != 0 && uses.defining_block != block);
  }

  // A stored variable that the program itself updates is no weight.
  bool MustKeepItsValue(const std::string& name, int block) {
    const VarDesc* var = program_.FindVar(block, name);
    return uses_[name].is_fed || (var && var->persistable && !uses_[name].is_written);
  }

  std::string Another(const std::string& name, int block) {
    const VarDesc* var = program_.FindVar(block, name);
    std::string fresh = UnusedName(program_, StrCat(name, "@written.", count_++));
    program_.blocks[0].vars[fresh] =
        var ? VarDesc{.dtype = var->dtype, .dims = var->dims} : VarDesc();
    return fresh;
  }

  static OpDesc Assignment(const std::string& from, const std::string& to) {
    return {"assign", {{"X", {from}}}, {{"Out", {to}}}};
  }

  // Returns the assignments that must follow the op.
  std::vector<OpDesc> LowerOp(OpDesc& op, int block) {
    const OpTraits& traits = GetOpInfo(op.type).traits;
    const std::vector<std::string> outputs = op.OutputNames();
    std::vector<OpDesc> assignments;
    for (const std::string& slot : traits.written_inputs) {
      std::vector<std::string> results;
      bool is_needed = false;
      for (const std::string& name : op.Inputs(slot)) {
        results.push_back(Another(name, block));
        for (const std::string& alias : AliasesOf(name)) {
          if (std::ranges::count(outputs, alias) > 0 || !IsReadLater(alias, block)) continue;
          if (MustKeepItsValue(alias, block) && !stand_ins_.contains(alias)) {
            new_stand_ins_.push_back(Assignment(alias, stand_ins_[alias] = Another(alias, block)));
          }
          assignments.push_back(Assignment(results.back(), alias));
          is_needed = true;
        }
      }
      if (is_needed) op.outputs[AfterWriting(slot)] = std::move(results);
    }

    if (op.SubBlocks().empty()) {
      for (const std::string& name : outputs) Separate(name);
    }
    for (const auto& [output, input] : traits.in_place) {
      for (size_t i = 0; i < std::min(op.Inputs(input).size(), op.Outputs(output).size()); ++i) {
        Join(op.Inputs(input)[i], op.Outputs(output)[i], block);
      }
    }
    return assignments;
  }

  // An output that is in place of an input is the same tensor, so a write to one changes both.
  std::set<std::string> AliasesOf(const std::string& name) const {
    const auto found = aliases_.find(name);
    return found == aliases_.end() ? std::set{name} : *found->second;
  }

  void Join(const std::string& input, const std::string& output, int block) {
    auto& group = aliases_[input];
    if (!group) group = std::make_shared<std::set<std::string>>(std::set{input});
    std::erase_if(*group, [&](const std::string& name) { return !IsReadLater(name, block); });
    group->insert(output);
    aliases_[output] = group;
  }

  void Separate(const std::string& name) {
    if (const auto alias = aliases_.extract(name)) alias.mapped()->erase(name);
  }

  // From the last `count` ops of block 0 on, the stand-ins take the place of their originals.
  void AddStandIns(size_t count) {
    if (stand_ins_.empty()) return;
    std::vector<OpDesc>& ops = program_.blocks[0].ops;
    for (OpDesc& op : std::span(ops).last(count)) UseStandIns(op);
    ops.insert(ops.end() - count, new_stand_ins_.begin(), new_stand_ins_.end());
    new_stand_ins_.clear();
  }

  void UseStandIns(OpDesc& op) {
    for (VariableNameMap* slots : {&op.inputs, &op.outputs}) {
      for (auto& [slot, names] : *slots) {
        for (std::string& name : names) {
          if (stand_ins_.contains(name)) name = stand_ins_[name];
        }
      }
    }
    for (const int body : op.SubBlocks()) {
      for (OpDesc& inner : program_.blocks[body].ops) UseStandIns(inner);
    }
  }

  Program& program_;
  std::map<std::string, Uses> uses_;
  std::map<std::string, std::shared_ptr<std::set<std::string>>> aliases_;
  std::map<std::string, std::string> stand_ins_;
  std::vector<OpDesc> new_stand_ins_;
  int position_ = 0;  // of the next op, counting those of bodies
  int64_t count_ = 0;
};

}  // namespace

void LowerWrittenInputs(Program& program) {
  const auto writes = [](const OpDesc& op) {
    return !GetOpInfo(op.type).traits.written_inputs.empty();
  };
  const auto has_writer = [&](const Block& block) {
    return std::ranges::any_of(block.ops, writes);
  };
  if (std::ranges::any_of(program.blocks, has_writer)) WriteLowering(program).Lower(0);
}

}  // namespace scull
