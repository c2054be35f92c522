#include "ops/passes/growing_caches.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "framework/program/copy_op.h"
#include "framework/program/variables.h"
#include "framework/registry/op_table.h"
#include "ops/passes/queries.h"
#include "ops/passes/value_types.h"

namespace scull {
namespace {

using Ops = std::vector<OpDesc>;

bool IsJoinOfTwo(const OpDesc& op) {
  return op.type == "concat" && op.Inputs("X").size() == 2 && op.inputs.size() == 1;
}

// Paddle 3 gives the axis as a tensor, and constants have not been folded yet.
void FixAxesOfJoins(Ops& ops) {
  std::map<std::string, const OpDesc*> fillings;
  for (OpDesc& op : ops) {
    const std::string* slot = op.type == "concat"
                                  ? OpSchema::TensorSlot(op, OpRegistry::Schema(op.type).attrs[0])
                                  : nullptr;
    const auto found =
        slot && op.Inputs(*slot).size() == 1 ? fillings.find(op.Input(*slot)) : fillings.end();
    const auto filled =
        found == fillings.end() ? std::nullopt : Folder({}, {}).Run(*found->second, {}, CPUPlace());
    const DenseTensor axis = filled ? filled->at(found->first) : DenseTensor();
    if (axis.dtype() == DataType::kInt32 && axis.numel() == 1) {
      op.attrs["axis"] = *axis.data<int32_t>();
      op.inputs.erase(*slot);
    }
    if (!op.SubBlocks().empty()) fillings.clear();
    for (const std::string& name : op.OutputNames()) fillings.erase(name);
    if (op.type == "fill_constant" && op.inputs.empty()) fillings[ResultOf(op)] = &op;
  }
}

bool Mentions(const OpDesc& op, const std::string& name) {
  return std::ranges::count(op.InputNames(), name) + std::ranges::count(op.OutputNames(), name) > 0;
}

class Caches {
 public:
  explicit Caches(Model& model) : model_(model), blocks_(model.program.blocks), types_(model) {}

  void Rewrite() {
    const NameSet written = WrittenVariables(model_.program);
    for (Block& block : blocks_) FixAxesOfJoins(block.ops);
    for (OpDesc& op : blocks_[0].ops) {
      if (!IsJoinOfTwo(op)) continue;
      const std::string& head = op.Inputs("X")[0];
      if (model_.weights.contains(head) && written.contains(head) && IsCache(head))
        op.type = "_append";
    }
    for (Block& block : blocks_) {
      Ops ops;
      for (OpDesc& op : std::exchange(block.ops, {})) {
        Ops after;
        if (op.type == "while")
          RewriteBody(blocks_[op.Attr<BlockIndex>("sub_block").index].ops, ops, after);
        ops.push_back(std::move(op));
        ops.insert(ops.end(), after.begin(), after.end());
      }
      block.ops = std::move(ops);
    }
  }

 private:
  // The ops of a body that touch a cache: `shape` ops and the join, and then the store.
  struct Growth {
    std::vector<size_t> shapes;
    size_t store;
  };

  bool IsCache(const std::string& name) const {
    return types_[name].dtype == DataType::kFloat32 && types_[name].rank > 0;
  }

  bool IsMentionedInside(const OpDesc& op, const std::string& name) const {
    return std::ranges::any_of(op.SubBlocks(), [&](int body) {
      return std::ranges::any_of(blocks_[body].ops, [&](const OpDesc& inner) {
        return Mentions(inner, name) || IsMentionedInside(inner, name);
      });
    });
  }

  std::optional<Growth> MatchGrowth(const Ops& body, size_t join) const {
    const std::string& cache = body[join].Inputs("X")[0];
    if (!IsCache(cache) || body[join].Inputs("X")[1] == cache) return {};
    Growth growth{.store = ResultOf(body[join]) == cache ? join : 0};
    NameSet grown = {ResultOf(body[join])};
    for (size_t i = 0; i < body.size(); ++i) {
      const OpDesc& op = body[i];
      if (IsMentionedInside(op, cache)) return {};
      if (i == join) continue;
      const bool copies = i > join && op.type == "assign" && grown.contains(op.Input("X"));
      if (i > join) {
        for (const std::string& name : op.OutputNames()) grown.erase(name);
        if (copies) grown.insert(ResultOf(op));
        std::erase_if(grown, [&](const std::string& name) { return IsMentionedInside(op, name); });
      }
      if (!Mentions(op, cache)) continue;
      if (growth.store == 0 && op.type == "shape" && ResultOf(op) != cache) {
        growth.shapes.push_back(i);
      } else if (copies && growth.store == 0) {
        growth.store = i;
      } else if (growth.store != join || i < join ||
                 std::ranges::count(op.OutputNames(), cache) > 0) {
        return {};
      }
    }
    return growth.store >= join && grown.contains(cache) ? std::optional(growth) : std::nullopt;
  }

  std::string NewVariable(const std::string& hint) {
    std::string name = UnusedName(model_.program, StrCat(hint, "@turned", ++names_made_));
    blocks_[0].vars[name];
    return name;
  }

  static OpDesc Checked(OpDesc op) {
    OpRegistry::Schema(op.type).Check(op, Origin::kCode);
    return op;
  }

  static OpDesc Turn(const std::string& from, const IntList& order, const std::string& to) {
    return Checked({"transpose2", {{"X", {from}}}, {{"Out", {to}}}, {{"axis", order}}});
  }

  void RewriteBody(Ops& body, Ops& before, Ops& after) {
    for (size_t join = 0; join < body.size(); ++join) {
      const auto growth = IsJoinOfTwo(body[join]) ? MatchGrowth(body, join) : std::nullopt;
      if (!growth) continue;
      const std::string cache = body[join].Inputs("X")[0];
      const int rank = types_[cache].rank, axis = body[join].Attr<int>("axis");
      if (axis < -rank || axis >= rank) continue;
      const int position = (axis + rank) % rank;
      if (rank >= 3 && position > 0 && position < rank - 1 && growth->store != join) {
        TurnCache(body, join, *growth, position, before, after);
      } else {
        body[join].type = "_append";
      }
    }
  }

  void TurnCache(Ops& body, size_t join, const Growth& growth, int axis, Ops& before, Ops& after) {
    const std::string cache = body[join].Inputs("X")[0], turned = NewVariable(cache);
    IntList swap(types_[cache].rank);
    std::iota(swap.begin(), swap.end(), 0);
    std::swap(swap[0], swap[axis]);
    before.push_back(Turn(cache, swap, turned));
    after.push_back(Turn(turned, swap, cache));

    const std::string entry = NewVariable(cache), grown = NewVariable(cache);
    Ops ops;
    for (size_t i = 0; i < body.size(); ++i) {
      OpDesc& op = body[i];
      if (i == join) {
        ops.push_back(Turn(op.Inputs("X")[1], swap, entry));
        ops.push_back({"_append", {{"X", {turned, entry}}}, {{"Out", {grown}}}, {{"axis", 0}}});
        ops.push_back(Turn(grown, swap, ResultOf(op)));
      } else if (std::ranges::count(growth.shapes, i) > 0) {
        const std::string sizes = NewVariable(cache), order = NewVariable(cache);
        model_.weights[order] = MakeTensor<int32_t>({std::ssize(swap)}, swap);
        blocks_[0].vars[order].persistable = true;
        ops.push_back({"shape", {{"Input", {turned}}}, {{"Out", {sizes}}}, op.attrs});
        ops.push_back(Checked({"gather", {{"X", {sizes}}, {"Index", {order}}}, op.outputs}));
      } else {
        ops.push_back(i == growth.store ? CopyOp(grown, turned) : std::move(op));
      }
    }
    body = std::move(ops);
  }

  Model& model_;
  std::vector<Block>& blocks_;
  const ValueTypes types_;
  int64_t names_made_ = 0;
};

}  // namespace

void AppendToCaches(Model& model, const Place& place) {
  const auto may_grow = [&](const Block& block) {
    return std::ranges::any_of(block.ops, [&](const OpDesc& op) {
      return op.type == "concat" && op.Inputs("X").size() == 2 &&
             (block.parent >= 0 || model.weights.contains(op.Inputs("X")[0]));
    });
  };
  if (std::ranges::any_of(model.program.blocks, may_grow) && !HasReplacedKernel("concat") &&
      FindKernel("_append", {DataType::kFloat32, place})) {
    Caches(model).Rewrite();
  }
}

}  // namespace scull
