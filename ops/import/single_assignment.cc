#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "framework/registry/op_registry.h"
#include "ops/import/lowerings.h"

namespace scull {
namespace {

using Names = absl::flat_hash_set<std::string>;
using Renames = absl::flat_hash_map<std::string, std::string>;

template <typename Visitor>
void ForEachName(VariableNameMap& slots, const Visitor& visit) {
  for (auto& [slot, names] : slots) {
    for (std::string& name : names) visit(name);
  }
}

void Apply(const Renames& renames, VariableNameMap& slots) {
  if (renames.empty()) return;
  ForEachName(slots, [&](std::string& name) {
    if (const auto found = renames.find(name); found != renames.end()) name = found->second;
  });
}

class Renaming {
 public:
  explicit Renaming(Program& program) : program_(program), vars_(program.blocks[0].vars) {
    for (Block& block : program.blocks) {
      for (OpDesc& op : block.ops) {
        ForEachName(op.outputs, [&](const std::string& name) { written_.insert(name); });
      }
    }
  }

  // A body's own variable hides any outer one of that name, so it gets another.
  void HoistDeclarations(int index, Renames renames) {
    Block& block = program_.blocks[index];
    if (index != 0) {
      for (auto& [name, var] : std::exchange(block.vars, {})) {
        const bool hides = vars_.contains(name) && !var.persistable;
        vars_.try_emplace(hides ? renames[name] = Unused(name) : name, std::move(var));
      }
    }
    for (OpDesc& op : block.ops) {
      Apply(renames, op.inputs);
      Apply(renames, op.outputs);
      for (const int body : op.SubBlocks()) HoistDeclarations(body, renames);
    }
  }

  void SplitReusedNames() {
    const Names updated = UpdatedInPlace();
    absl::flat_hash_map<std::string, int> writes_left;
    for (OpDesc& op : program_.blocks[0].ops) {
      ForEachName(op.outputs, [&](const std::string& name) { ++writes_left[name]; });
    }
    Renames current;
    for (OpDesc& op : program_.blocks[0].ops) {
      Apply(current, op.inputs);
      ForEachName(op.outputs, [&](std::string& name) {
        if (updated.contains(name)) return;
        if (--writes_left[name] == 0) {
          current.erase(name);
          return;
        }
        // The one declaration cannot be right for all of the values, but an input is held to it.
        const auto var = vars_.find(name);
        VarDesc declared = var == vars_.end() ? VarDesc() : std::exchange(var->second, {});
        name = current[name] = Unused(name);
        vars_[name] = op.type == "feed" ? std::move(declared) : VarDesc();
      });
    }
  }

  void UseOneFeedAndFetchList() {
    // The host holds the addresses of their elements, so no other op may resize them.
    for (const char* list : {kFeedList, kFetchList}) {
      SCULL_ENFORCE(!written_.contains(list), "the variable name '", list, "' is reserved");
    }
    vars_[kFeedList] = {.kind = VarKind::kFeedList, .persistable = true};
    vars_[kFetchList] = {.kind = VarKind::kFetchList, .persistable = true};
    for (OpDesc& op : program_.blocks[0].ops) {
      if (op.type == "feed") op.inputs["X"] = {kFeedList};
      if (op.type == "fetch") op.outputs["Out"] = {kFetchList};
    }
  }

 private:
  std::string Unused(const std::string& name) {
    while (true) {
      std::string candidate = StrCat(name, "@", ++versions_);
      if (!vars_.contains(candidate) && !written_.contains(candidate)) return candidate;
    }
  }

  Names UpdatedInPlace() {
    Names updated;
    const auto add = [&](const std::string& name) { updated.insert(name); };
    for (const auto& [name, var] : vars_) {
      if (var.persistable || var.kind != VarKind::kDenseTensor) add(name);
    }
    for (size_t index = 0; index < program_.blocks.size(); ++index) {
      for (OpDesc& op : program_.blocks[index].ops) {
        if (index != 0 || !op.SubBlocks().empty()) {
          ForEachName(op.inputs, add);
          ForEachName(op.outputs, add);
        } else if (!OpRegistry::Schema(op.type).pure) {
          const std::vector<std::string> reads = op.InputNames();
          ForEachName(op.outputs, [&](const std::string& name) {
            if (std::ranges::count(reads, name) > 0) add(name);
          });
        }
      }
    }
    return updated;
  }

  Program& program_;
  std::map<std::string, VarDesc, std::less<>>& vars_;
  Names written_;
  int64_t versions_ = 0;
};

}  // namespace

void LowerToSingleAssignment(Program& program) {
  Renaming lowering(program);
  lowering.UseOneFeedAndFetchList();
  lowering.HoistDeclarations(0, {});
  lowering.SplitReusedNames();
}

}  // namespace scull
