// Each fused convolution sits between two transpositions. Going forwards, this pass moves every op
// that does not care about layout to the NHWC side of the one before it, until the transpositions
// meet and cancel.

#include <algorithm>
#include <map>

#include "framework/registry/op_registry.h"
#include "ops/fused/epilogue.h"
#include "ops/passes/layout.h"
#include "ops/passes/passes.h"
#include "ops/passes/steps.h"

namespace scull {
namespace {

// The order of a transposition whose axes are all in range, counted from the start; or nothing.
std::optional<IntList> OrderOf(const Graph::Node* node) {
  if (!node || !IsOneOf(*node, {"transpose2", "_transpose"}) || !HasFixedAttrs(*node)) return {};
  IntList order = node->Attr<IntList>(node->type == "_transpose" ? "order" : "axis");
  const auto in_range = [&](int axis) { return axis >= 0 && axis < std::ssize(order); };
  return std::ranges::all_of(order, in_range) ? std::optional(order) : std::nullopt;
}

bool ReducesPixels(const OpDesc& op) {
  if (!HasFixedAttrs(op) || op.Attr<bool>("reduce_all")) return false;
  IntList axes = op.Attr<IntList>("dim");
  for (int& axis : axes) axis += axis < 0 ? 4 : 0;
  return axes == IntList{2, 3} || axes == IntList{3, 2};
}

class Mover {
 public:
  explicit Mover(Graph& graph) : graph_(graph) {}

  void Visit(Graph::Node* node) {
    if (node->removed || node->opaque) return;
    if (OrderOf(node)) return MergeTranspositions(node);
    const auto has_twin = [&](const std::string& name) { return Twin(name) != nullptr; };
    if (std::ranges::none_of(node->InputNames(), has_twin)) return TunePoolInNhwc(node);
    if (node->traits->elementwise(*node)) return MoveElementwise(node);
    if (node->traits->layout_agnostic(*node)) return MoveLayoutAgnostic(node);
    if (node->type == "shape" && has_twin(node->Input("Input"))) return MoveShape(node);
    if (node->Inputs("X").size() == 1 && has_twin(node->Input("X"))) MoveOpOfOneImage(node);
    TunePoolInNhwc(node);
  }

 private:
  // The NHWC value of which `name` is the NCHW form, or null.
  const std::string* Twin(const std::string& name) const {
    const Graph::Node* producer = graph_.Producer(name);
    if (!producer || producer->type != "_transpose") return nullptr;
    return std::ranges::equal(producer->Attr<Ints>("order"), kToNchw) ? &producer->Input("X")
                                                                      : nullptr;
  }

  std::string AsNhwc(Graph::Node* reader, const std::string& name) {
    const std::string* twin = Twin(name);
    return twin ? *twin : InsertToNhwc(graph_, reader, name);
  }

  // Puts `op`, which reads and writes NHWC, in the node's place, and turns its outputs back.
  void Move(Graph::Node* node, OpDesc op) {
    ReplaceInOtherLayout(graph_, node, std::move(op),
                         [&](const std::string& twin, const std::string& result) {
                           return TransposeOp(twin, kToNchw, result);
                         });
  }

  void MergeTranspositions(Graph::Node* node) {
    IntList order = *OrderOf(node);
    std::string x = node->Input("X");
    const std::string result = ResultOf(*node);
    const Graph::Node* before = graph_.Producer(x);
    if (before && before->type == "_transpose" &&
        before->Attr<Ints>("order").size() == order.size()) {
      for (int& axis : order) axis = before->Attr<Ints>("order")[axis];
      x = before->Input("X");
      graph_.Replace(node, TransposeOp(x, order, result));
      const bool cancels = std::ranges::adjacent_find(order, std::greater_equal()) == order.end();
      if (cancels) return Bypass(node, x);
    }
    const auto [earlier, is_first] = turned_.try_emplace({x, order}, result);
    if (!is_first) Bypass(node, earlier->second);
  }

  void Bypass(Graph::Node* node, const std::string& same_value) {
    if (graph_.IsNamedOutside(ResultOf(*node))) return;
    graph_.Redirect(ResultOf(*node), same_value);
    graph_.Remove(node);
  }

  // A constant's shape once the op has lined it up with an image.
  static std::optional<DDim> AlignedDims(DDim dims, int axis) {
    const int first = axis == -1 || dims.size() == 4 ? 4 - dims.size() : axis;
    if (first < 0 || first > 4 - dims.size()) return {};
    for (int i = 0; i < first; ++i) dims.insert(0, 1);
    while (dims.size() < 4) dims.push_back(1);
    return dims;
  }

  void MoveElementwise(Graph::Node* node) {
    const OpSchema& schema = OpRegistry::Schema(node->type);
    if (schema.outputs.size() != 1 || node->Outputs(schema.outputs[0].name).size() != 1 ||
        !IsTuned(graph_, ResultOf(*node)) || node->inputs.contains("axis")) {
      return;
    }
    OpDesc op = *node;
    // Paddle's arithmetic may line the shorter shape up at an axis.
    const bool has_axis =
        node->traits->is_built_in && std::ranges::count(schema.attrs, "axis", &AttrSpec::name) > 0;
    const int axis = has_axis ? std::exchange(op.attrs["axis"], -1).As<int>() : -1;
    std::vector<std::string*> operands;
    for (const SlotSpec& slot : schema.inputs) {
      if (!op.inputs.contains(slot.name)) continue;
      for (std::string& name : op.inputs[slot.name]) {
        const DenseTensor* constant = FloatConstant(graph_, name);
        if (constant ? !AlignedDims(constant->dims(), axis) : !IsImage(graph_, name)) return;
        operands.push_back(&name);
      }
    }
    if (operands.empty()) return;
    for (std::string* name : operands) {
      if (const DenseTensor* constant = FloatConstant(graph_, *name)) {
        DenseTensor aligned = *constant;
        *name = graph_.AddConstant(*name, aligned.Resize(*AlignedDims(constant->dims(), axis)));
      }
      *name = AsNhwc(node, *name);
    }
    Move(node, std::move(op));
  }

  void MoveLayoutAgnostic(Graph::Node* node) {
    const OpSchema& schema = OpRegistry::Schema(node->type);
    if (schema.inputs.empty() || schema.outputs.empty()) return;
    const std::vector<std::string>& images = node->Inputs(schema.inputs[0].name);
    const std::vector<std::string>& results = node->Outputs(schema.outputs[0].name);
    const auto is_image = [&](const std::string& name) { return IsImage(graph_, name); };
    const auto has_twin = [&](const std::string& name) { return Twin(name) != nullptr; };
    const auto is_tuned = [&](const std::string& name) { return IsTuned(graph_, name); };
    if (std::ranges::none_of(images, has_twin) || !std::ranges::all_of(images, is_image) ||
        results.empty() || !std::ranges::all_of(results, is_tuned)) {
      return;
    }
    OpDesc op = *node;
    if (const std::string& attr = node->traits->axis_attr; !attr.empty()) {
      if (!HasFixedAttrs(op)) return;
      const auto axis = op.Attr<int64_t>(attr);
      if (axis < -4 || axis >= 4) return;
      op.attrs[attr] = kToNchw[(axis + 4) % 4];
    }
    if (const std::string& attr = node->traits->layout_attr; !attr.empty()) {
      if (op.inputs.contains(attr) || !SaysNchw(op, attr.c_str())) return;
      op.attrs[attr] = "NHWC";
    }
    for (std::string& name : op.inputs[schema.inputs[0].name]) name = AsNhwc(node, name);
    Move(node, std::move(op));
  }

  void TunePoolInNhwc(Graph::Node* node) {
    if (node->type != "pool2d" || !RequireTuned(graph_, node, node->Input("X")) ||
        !RequireReplaceable(node) || !CanPool(*node)) {
      return;
    }
    const bool is_nhwc = node->Attr<std::string_view>("data_format") == "NHWC";
    if (Require(node, is_nhwc, "its input is not in NHWC")) graph_.Replace(node, FusedPool(*node));
  }

  bool CanPool(const OpDesc& op) const { return graph_.HasKernel("_pool2d") && HasFixedAttrs(op); }

  static OpDesc FusedPool(OpDesc op) {
    op.type = "_pool2d";
    op.attrs.erase("data_format");
    return op;
  }

  // A batch norm that no convolution took in becomes a multiplication and an addition.
  void MoveNormalization(Graph::Node* node, const std::string& twin) {
    const DenseTensor* scale =
        node->Inputs("Scale").empty() ? nullptr : graph_.Constant(node->Input("Scale"));
    const auto step =
        scale ? MatchAffine(graph_, *node, node->Input("X"), {scale->numel(), 1, 4}) : std::nullopt;
    if (!step) return;
    const std::string scaled = graph_.NewName(twin);
    graph_.InsertBefore(node, {"elementwise_mul",
                               {{"X", {twin}}, {"Y", {AddVector(graph_, twin, step->scale)}}},
                               {{"Out", {scaled}}}});
    Move(node, {"elementwise_add",
                {{"X", {scaled}}, {"Y", {AddVector(graph_, twin, step->shift)}}},
                {{"Out", {ResultOf(*node)}}}});
  }

  // Reordering four sizes is cheaper than turning the image that has them.
  void MoveShape(Graph::Node* node) {
    const std::string result = ResultOf(*node), sizes = graph_.NewName(result);
    graph_.InsertBefore(
        node,
        {"shape", {{"Input", {*Twin(node->Input("Input"))}}}, {{"Out", {sizes}}}, node->attrs});
    const std::string order =
        graph_.AddConstant(result, MakeTensor(DataType::kInt32, {4}, kToNchw, 4));
    graph_.Replace(node, {"gather", {{"X", {sizes}}, {"Index", {order}}}, node->outputs});
  }

  // A mean over the pixels is a global pool.
  void MoveMean(Graph::Node* node, const std::string& twin) {
    OpDesc pool{"pool2d",
                {{"X", {twin}}},
                node->outputs,
                {{"pooling_type", "avg"}, {"global_pooling", true}, {"ksize", {1, 1}}}};
    OpRegistry::Schema(pool.type).Check(pool, Origin::kCode);  // fills in the other attributes
    if (node->Attr<bool>("keep_dim")) return Move(node, FusedPool(std::move(pool)));
    const std::vector<std::string> pooled = pool.outputs["Out"] = {graph_.NewName(twin)};
    graph_.InsertBefore(node, FusedPool(std::move(pool)));
    graph_.Replace(node, {"flatten_contiguous_range",
                          {{"X", pooled}},
                          node->outputs,
                          {{"start_axis", 1}, {"stop_axis", 3}}});
  }

  // ShuffleNet's, as one op or spelled as reshape, transposition and reshape.
  void MoveShuffle(Graph::Node* node, const std::string& twin) {
    if (node->type == "channel_shuffle" && HasFixedAttrs(*node) && SaysNchw(*node, "data_format")) {
      return Move(
          node,
          {"_shuffle", {{"X", {twin}}}, node->outputs, {{"groups", node->GetAttr("groups")}}});
    }
    Graph::Node* turn = node->type == "reshape2" ? graph_.OnlyReader(ResultOf(*node)) : nullptr;
    Graph::Node* last = turn ? graph_.OnlyReader(ResultOf(*turn)) : nullptr;
    if (OrderOf(turn) != IntList{0, 2, 1, 3, 4} || !last || last->type != "reshape2" ||
        last->Input("X") != ResultOf(*turn) || !IsImage(graph_, ResultOf(*last))) {
      return;
    }
    OpDesc op{"_shuffle", {{"X", {twin}}}, {{"Out", {ResultOf(*last)}}}};
    for (const auto& [reshape, attr] : {std::pair(node, "first_shape"), {last, "last_shape"}}) {
      if (reshape->inputs.contains("shape")) return;
      op.attrs[attr] = reshape->GetAttr("shape");
      for (const char* slot : {"ShapeTensor", "Shape"}) {
        if (reshape->inputs.contains(slot))
          op.inputs[StrCat(attr, "_", slot)] = reshape->Inputs(slot);
      }
    }
    Move(last, std::move(op));
    graph_.Remove(turn);
    graph_.Remove(node);
  }

  void MoveOpOfOneImage(Graph::Node* node) {
    const std::string twin = *Twin(node->Input("X"));
    if (IsOneOf(*node, {"batch_norm", "affine_channel"})) return MoveNormalization(node, twin);
    OpDesc op = *node;
    op.inputs["X"] = {twin};
    if (op.type == "pool2d" && SaysNchw(op, "data_format") && CanPool(op)) {
      return Move(node, FusedPool(std::move(op)));
    }
    if (op.type == "reduce_mean" && ReducesPixels(op) && CanPool(op)) return MoveMean(node, twin);
    if (op.type == "reduce_max" && ReducesPixels(op)) {  // no pool, which skips NaN and -inf
      op.attrs["dim"] = IntList{1, 2};
      if (op.Attr<bool>("keep_dim")) return Move(node, std::move(op));
      return graph_.Replace(node, std::move(op));
    }
    if (IsOneOf(op, {"arg_max", "arg_min"}) && HasFixedAttrs(op) && op.Attr<int64_t>("axis") == 1 &&
        !op.Attr<bool>("flatten") && !op.Attr<bool>("keepdims")) {
      op.attrs["axis"] = 3;
      return graph_.Replace(node, std::move(op));
    }
    if (graph_.HasKernel("_shuffle")) MoveShuffle(node, twin);
    if (op.type == "prelu" && graph_.HasKernel("_activate")) {
      const auto activation = MatchActivation(graph_, op);
      if (!activation) return;
      Move(node, {"_activate",
                  {{"X", {twin}}, {"Slopes", {op.Input("Alpha")}}},
                  op.outputs,
                  {{"activation", fused::ToAttribute(*activation)}}});
    }
  }

  Graph& graph_;
  std::map<std::pair<std::string, IntList>, std::string> turned_;  // results, by input and order
};

}  // namespace

void KeepNhwc(Graph& graph) {
  Mover mover(graph);
  for (Graph::Node* node : graph.Nodes()) mover.Visit(node);
  RemoveDeadCode(graph);
}

}  // namespace scull
