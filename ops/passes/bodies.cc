#include "ops/passes/bodies.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "framework/program/copy_op.h"
#include "framework/registry/op_table.h"
#include "ops/passes/exact_values.h"
#include "ops/passes/narrow_matrix.h"
#include "ops/passes/passes.h"

namespace scull {
namespace {

using Names = absl::flat_hash_set<std::string>;

bool IsPure(const OpDesc& op) {
  return OpRegistry::Schema(op.type).pure && !HasReplacedKernel(op.type);
}

std::vector<std::string> NamesIn(const OpDesc& op) {
  std::vector<std::string> names = op.InputNames();
  for (std::string& name : op.OutputNames()) names.push_back(std::move(name));
  return names;
}

std::vector<const OpDesc*> OpsOfAllBlocks(const Program& program) {
  std::vector<const OpDesc*> ops;
  for (const Block& block : program.blocks) {
    for (const OpDesc& op : block.ops) ops.push_back(&op);
  }
  return ops;
}

class Bodies {
 public:
  Bodies(Model& model, const std::vector<std::string>& kept, Compilation& compilation)
      : model_(model),
        blocks_(model.program.blocks),
        kept_(kept.begin(), kept.end()),
        compilation_(compilation) {}

  void RewriteEach(FunctionRef<void(Graph&)> passes) {
    Survey();
    for (size_t body = blocks_.size() - 1; body > 0; --body) Rewrite(blocks_[body].ops, passes);
  }

  // The invariants run once, in a branch on the loop's own condition: an op may be valid only
  // because the loop runs at all.
  void HoistInvariants() {
    Survey();
    for (int block = 0, count = static_cast<int>(blocks_.size()); block < count; ++block) {
      for (OpDesc& op : std::exchange(blocks_[block].ops, {})) {
        std::vector<OpDesc> invariants;
        if (op.type == "while") invariants = TakeInvariants(op.Attr<BlockIndex>("sub_block").index);
        if (!invariants.empty()) {
          const BlockIndex once{static_cast<int>(blocks_.size())};
          blocks_.push_back({.parent = block, .ops = std::move(invariants)});
          blocks_[block].ops.push_back({"conditional_block",
                                        {{"Cond", op.Inputs("Condition")}},
                                        {},
                                        {{"sub_block", once}, {"is_scalar_condition", true}}});
        }
        blocks_[block].ops.push_back(std::move(op));
      }
    }
  }

  // The lists of what a body reads would keep each weight beside its packed form.
  void DropListsOfReads() {
    for (Block& block : blocks_) {
      for (OpDesc& op : block.ops) {
        if (op.type == "while") op.inputs.erase("X");
        if (op.type == "conditional_block" && op.Attr<bool>("is_scalar_condition")) {
          op.inputs.erase("Input");
        }
      }
    }
  }

  // A body sees a narrow weight as constant only if it also has the ops that widen it. So those go
  // to the one body that reads their result.
  void SinkWidenings() {
    Survey();
    std::vector<OpDesc> ops = std::exchange(blocks_[0].ops, {});
    Names computed;
    const auto is_fixed = [&](const std::string& name) {
      return IsConstant(name) || computed.contains(name);
    };
    for (const OpDesc& op : ops) {
      const std::vector<std::string> inputs = op.InputNames(), outputs = op.OutputNames();
      const bool widens =
          op.type == "cast" || (op.type == "elementwise_mul" && computed.contains(op.Input("X")));
      if (widens && IsPure(op) && std::ranges::all_of(inputs, is_fixed) && outputs.size() == 1 &&
          uses_.at(outputs[0]).writes == 1 && !kept_.contains(outputs[0]) &&
          !blocks_[0].vars.at(outputs[0]).persistable) {
        computed.insert(outputs[0]);
      }
    }
    absl::flat_hash_map<std::string, size_t> reader;  // 0 for several blocks
    const auto note_reads = [&](const OpDesc& op, size_t block) {
      for (const std::string& name : op.InputNames()) {
        size_t& only = reader.try_emplace(name, block).first->second;
        if (only != block) only = 0;
      }
    };
    for (size_t body = 1; body < blocks_.size(); ++body) {
      for (const OpDesc& op : blocks_[body].ops) note_reads(op, body);
    }
    std::vector<std::vector<OpDesc>> arrivals(blocks_.size());  // backwards
    std::for_each(ops.rbegin(), ops.rend(), [&](OpDesc& op) {
      const std::vector<std::string> outputs = op.OutputNames();
      const bool may_sink = outputs.size() == 1 && computed.contains(outputs[0]);
      const size_t block = may_sink ? reader[outputs[0]] : 0;
      note_reads(op, block);
      arrivals[block].push_back(std::move(op));
    });
    for (size_t block = 0; block < blocks_.size(); ++block) {
      blocks_[block].ops.insert(blocks_[block].ops.begin(),
                                std::make_move_iterator(arrivals[block].rbegin()),
                                std::make_move_iterator(arrivals[block].rend()));
    }
  }

  void DropUnreadWeights() {
    Names read = kept_;
    for (const OpDesc* op : OpsOfAllBlocks(model_.program)) {
      for (std::string& name : NamesIn(*op)) read.insert(std::move(name));
    }
    std::erase_if(model_.weights, [&](const auto& weight) { return !read.contains(weight.first); });
  }

 private:
  struct Use {
    size_t block;
    bool is_shared;  // with another block, or with the host
    int writes = 0;
  };

  void Survey() {
    uses_.clear();
    for (size_t block = 0; block < blocks_.size(); ++block) {
      for (const OpDesc& op : blocks_[block].ops) {
        for (const std::string& name : NamesIn(op)) {
          Use& use = uses_.try_emplace(name, Use{block, kept_.contains(name)}).first->second;
          use.is_shared |= use.block != block;
          blocks_[0].vars.try_emplace(name);  // so that no pass makes up this name again
        }
        for (const std::string& name : op.OutputNames()) ++uses_.at(name).writes;
      }
    }
  }

  bool IsConstant(const std::string& name) const {
    return model_.weights.contains(name) && uses_.at(name).writes == 0;
  }

  // Passes see a body as block 0 of a program whose other block changes all that the body shares.
  void Rewrite(std::vector<OpDesc>& ops, FunctionRef<void(Graph&)> passes) {
    Model part;
    OpDesc outside;
    for (const OpDesc& op : ops) {
      for (const std::string& name : NamesIn(op)) {
        if (IsConstant(name)) {
          part.weights.emplace(name, model_.weights.at(name));
        } else if (uses_.at(name).is_shared) {
          outside.outputs["Out"].push_back(name);
        }
      }
    }
    part.program.blocks[0].ops = Insulated(std::move(ops));
    part.program.blocks[0].vars = std::move(blocks_[0].vars);
    part.program.blocks.push_back({.parent = 0, .ops = {std::move(outside)}});

    const NamedTensors lent = part.weights;
    Graph graph(std::move(part), {}, compilation_);
    for (const Graph::Node* node : graph.Nodes()) graph.InferTypes(*node);  // of the snapshots
    passes(graph);
    part = std::move(graph).Finish();

    for (const auto& [name, weight] : lent) {
      if (!part.weights.contains(name))
        compilation_.folder.NoteNewConstant(weight);  // it was not really freed
    }
    ops = std::move(part.program.blocks[0].ops);
    blocks_[0].vars = std::move(part.program.blocks[0].vars);
    model_.weights.merge(part.weights);
    for (const OpDesc& op : ops) {
      for (const std::string& name : op.OutputNames()) blocks_[0].vars.try_emplace(name);
    }
  }

  // No pass touches an op that reads or writes a changing variable, so a pure op gets variables of
  // its own, and free copies from and to the changing ones.
  std::vector<OpDesc> Insulated(std::vector<OpDesc> ops) {
    std::vector<OpDesc> result;
    absl::flat_hash_map<std::string, std::string> snapshots;
    for (OpDesc& op : ops) {
      const bool insulates = IsPure(op) && op.type != "assign";
      for (auto& [slot, names] : op.inputs) {
        for (std::string& name : names) {
          if (!insulates || !Changes(name)) continue;
          const auto [snapshot, is_new] = snapshots.try_emplace(name);
          if (is_new) result.push_back(CopyOp(name, snapshot->second = NewVariable(name)));
          name = snapshot->second;
        }
      }
      std::vector<OpDesc> stores;
      for (auto& [slot, names] : op.outputs) {
        for (std::string& name : names) {
          snapshots.erase(name);
          if (!insulates || !Changes(name)) continue;
          const std::string target = std::exchange(name, NewVariable(name));
          stores.push_back(CopyOp(name, target));
        }
      }
      if (!op.SubBlocks().empty()) snapshots = {};
      result.push_back(std::move(op));
      result.insert(result.end(), stores.begin(), stores.end());
    }
    return result;
  }

  bool Changes(const std::string& name) const {
    const VarDesc& var = blocks_[0].vars.at(name);
    const Use& use = uses_.at(name);
    return (use.is_shared || use.writes > 1) && !var.persistable &&
           var.kind == VarKind::kDenseTensor;
  }

  std::string NewVariable(const std::string& hint) {
    while (true) {
      std::string name = StrCat(hint, "@view", ++names_made_);
      if (blocks_[0].vars.try_emplace(name).second) return name;
    }
  }

  void AddWrites(int block, Names& written) const {
    for (const OpDesc& op : blocks_[block].ops) {
      for (std::string& name : op.OutputNames()) written.insert(std::move(name));
      for (const int body : op.SubBlocks()) AddWrites(body, written);
    }
  }

  std::vector<OpDesc> TakeInvariants(int body) {
    Names varying, read;
    AddWrites(body, varying);
    const auto varies = [&](const std::string& name) { return varying.contains(name); };
    const auto is_temporary = [&](const std::string& name) {
      return !uses_.at(name).is_shared && uses_.at(name).writes == 1 && !read.contains(name);
    };
    std::vector<OpDesc> invariants;
    for (OpDesc& op : std::exchange(blocks_[body].ops, {})) {
      const std::vector<std::string> inputs = op.InputNames(), outputs = op.OutputNames();
      read.insert(inputs.begin(), inputs.end());
      if (IsPure(op) && std::ranges::none_of(inputs, varies) &&
          std::ranges::all_of(outputs, is_temporary)) {
        for (const std::string& name : outputs) varying.erase(name);
        invariants.push_back(std::move(op));
      } else {
        blocks_[body].ops.push_back(std::move(op));
      }
    }
    ReturnWidenings(invariants, blocks_[body].ops);
    return invariants;
  }

  // The ops that widen a matrix stay with their product, which will take them in.
  void ReturnWidenings(std::vector<OpDesc>& invariants, std::vector<OpDesc>& body) const {
    Names widened, read_in_body;
    for (const OpDesc& op : invariants) {
      const bool widens = op.type == "cast" && IsConstant(op.Input("X")) &&
                          WidensMatrix(op, &model_.weights.at(op.Input("X")));
      const bool scales = op.type == "elementwise_mul" && widened.contains(op.Input("X")) &&
                          IsConstant(op.Input("Y"));
      if (widens || scales) widened.insert(ResultOf(op));
    }
    for (const OpDesc& op : body) {
      for (std::string& name : op.InputNames()) read_in_body.insert(std::move(name));
    }
    Names read_outside;
    for (size_t i = invariants.size(); i-- > 0;) {
      const std::vector<std::string> outputs = invariants[i].OutputNames();
      const bool returns = outputs.size() == 1 && widened.contains(outputs[0]) &&
                           read_in_body.contains(outputs[0]) && !read_outside.contains(outputs[0]);
      for (std::string& name : invariants[i].InputNames()) {
        (returns ? read_in_body : read_outside).insert(std::move(name));
      }
      if (!returns) continue;
      body.insert(body.begin(), std::move(invariants[i]));
      invariants.erase(invariants.begin() + static_cast<ptrdiff_t>(i));
    }
  }

  Model& model_;
  std::vector<Block>& blocks_;
  const Names kept_;
  Compilation& compilation_;
  absl::flat_hash_map<std::string, Use> uses_;
  int64_t names_made_ = 0;
};

}  // namespace

void OptimizeBodies(Model& model, const std::vector<std::string>& kept, Compilation& compilation,
                    FunctionRef<void(Graph&)> passes) {
  if (model.program.blocks.size() == 1) return;
  Bodies bodies(model, kept, compilation);
  bodies.DropListsOfReads();
  bodies.SinkWidenings();
  // In this order, a constant stays in sight of its readers, and no invariant is fused with an op
  // that varies.
  bodies.RewriteEach([](Graph& graph) { FoldConstants(graph); });
  bodies.HoistInvariants();
  compilation.exact = FindExactValues(OpsOfAllBlocks(model.program));
  bodies.RewriteEach(passes);
  bodies.DropUnreadWeights();
}

}  // namespace scull
