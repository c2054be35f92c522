#include <algorithm>

#include "framework/registry/op_table.h"
#include "ops/passes/exact_values.h"
#include "ops/passes/passes.h"
#include "ops/passes/products.h"
#include "ops/passes/tail.h"

namespace scull {
namespace {

NameSet ExactValuesOf(Graph& graph) {
  const std::vector<Graph::Node*> nodes = graph.Nodes();
  std::vector<std::string> shared;
  for (const Graph::Node* node : nodes) {
    std::ranges::copy_if(node->OutputNames(), std::back_inserter(shared),
                         [&](const std::string& name) { return graph.IsExactElsewhere(name); });
  }
  return FindExactValues({nodes.begin(), nodes.end()}, std::move(shared));
}

class Tuner {
 public:
  explicit Tuner(Graph& graph) : graph_(graph), exact_(ExactValuesOf(graph)) {}

  void Visit(Graph::Node* node) {
    if (node->removed || node->Inputs("X").size() != 1) return;
    if (IsOneOf(*node,
                {"nearest_interp", "nearest_interp_v2", "bilinear_interp", "bilinear_interp_v2"})) {
      return TuneResize(node);
    }
    if (TuneActivation(node)) return;
    if (IsBasicArithmetic(*node)) return TuneArithmetic(node);
    if (IsOneOf(*node, {"matmul", "matmul_v2"})) return TuneProduct(node);
    if (node->type == "grid_sampler") return TuneSampling(node);
    if (node->type == "arg_max" &&
        Require(node, RunsAlongLastAxis(*node), "its axis is not the last")) {
      TuneAlone(node, "_arg_max", {{"keepdims", "keepdims"}, {"dtype", "dtype"}});
    }
    if (node->type == "softmax") TuneAlone(node, "_softmax", {{"axis", "axis"}});
    if (node->type == "transpose2") TuneAlone(node, "_transpose", {{"order", "axis"}});
    if (node->type == "layer_norm") {
      TuneAlone(node, "_layer_norm", {{"axis", "begin_norm_axis"}, {"epsilon", "epsilon"}});
    }
  }

 private:
  // Whether the place has the private op, and nothing stands in the way of using it.
  bool CanBecome(Graph::Node* node, const char* type) const {
    const auto is_tuned = [&](const std::string& name) { return RequireTuned(graph_, node, name); };
    return graph_.HasKernel(type) && RequireReplaceable(node) &&
           std::ranges::all_of(node->InputNames(), is_tuned);
  }

  void Finish(Tail& tail, OpDesc op) {
    if (!exact_.contains(tail.result())) tail.TakeScalarSteps(graph_.TypeOf(tail.result()).rank);
    op.outputs = {{"Out", {tail.result()}}};
    tail.AddEpilogueTo(op);
    tail.ReplaceWith(std::move(op));
  }

  // Its sizes may come from tensors.
  void TuneResize(Graph::Node* node) {
    const auto method = node->Attr<std::string_view>("interp_method");
    const bool is_planar = SaysNchw(*node, "data_layout");
    const bool is_image = (method == "bilinear" || graph_.TypeOf(node->Input("X")).rank == 4) &&
                          !node->inputs.contains("data_layout") &&
                          (is_planar || node->Attr<std::string_view>("data_layout") == "NHWC");
    if ((method != "nearest" && method != "bilinear") || !node->Inputs("out_d").empty() ||
        !graph_.HasKernel("_resize") || HasReplacedKernel(node->type) ||
        !RequireTuned(graph_, node, node->Input("X")) ||
        !Require(node, is_image, "its input may not be an image")) {
      return;
    }
    OpDesc op = *node;
    op.attrs["steps_by_scale"] = op.type.ends_with("_v2");
    op.attrs["is_planar"] = is_planar;
    op.type = "_resize";
    graph_.Replace(node, std::move(op));
  }

  bool RunsAlongLastAxis(const OpDesc& op) const {
    const int64_t axis = op.Attr<int64_t>("axis"), rank = graph_.TypeOf(op.Input("X")).rank;
    return HasFixedAttrs(op) && !op.Attr<bool>("flatten") && rank > 0 &&
           (axis == -1 || axis == rank - 1);
  }

  void TuneSampling(Graph::Node* node) {
    const bool is_usual = node->Attr<std::string_view>("mode") == "bilinear" &&
                          node->Attr<std::string_view>("padding_mode") != "reflection";
    const bool is_flat = IsImage(graph_, node->Input("X")) || IsImage(graph_, node->Input("Grid"));
    if (!CanBecome(node, "_grid_sample") ||
        !Require(node, is_flat, "its input may not be an image") ||
        !Require(node, is_usual, "it takes the nearest pixel, or reflects")) {
      return;
    }
    graph_.Replace(node, {"_grid_sample", node->inputs, {{"Out", {ResultOf(*node)}}}, node->attrs});
  }

  bool TuneActivation(Graph::Node* node) {
    const std::string x = node->Input("X");
    if (!HasFixedAttrs(*node)) {
      if (IsOneOf(*node, {"scale", "clip"})) RequireReplaceable(node);
      return false;
    }
    auto activation = MatchActivation(graph_, *node);
    const bool is_affine = !activation;
    if (is_affine) activation = MatchScalarAffine(graph_, *node, x, graph_.TypeOf(x).rank);
    if (!activation || activation->kind == fused::ActivationKind::kPRelu ||
        !CanBecome(node, "_activate") ||
        !Require(node, !is_affine || !exact_.contains(ResultOf(*node)),
                 "its result must be exact")) {
      return false;
    }
    Tail tail(graph_, node);
    tail.activation = *activation;
    Finish(tail, {"_activate", {{"X", {x}}}});
    return true;
  }

  void TuneArithmetic(Graph::Node* node) {
    if (!CanBecome(node, "_binary")) return;
    const int x = graph_.TypeOf(node->Input("X")).rank, y = graph_.TypeOf(node->Input("Y")).rank;
    const int axis = node->Attr<int>("axis");
    const bool aligns_ends = axis == -1 || (std::min(x, y) >= 0 && axis == std::abs(x - y));
    if (!Require(node, aligns_ends, "it broadcasts from an axis")) return;
    Tail tail(graph_, node);
    tail.TakeActivation({.count = 0, .axis = 0, .rank = ValueType::kUnknownRank});
    const std::string operation = node->type.substr(node->type.find('_') + 1);
    Finish(tail, {"_binary", node->inputs, {}, {{"operation", operation}}});
  }

  void TuneProduct(Graph::Node* node) {
    if (!graph_.HasKernel("_matmul") || !RequireReplaceable(node)) return;
    if (std::optional<OpDesc> tuned = TunedProduct(graph_, node))
      graph_.Replace(node, std::move(*tuned));
  }

  // `attrs` has the private op's attributes, and their names in the plain one.
  void TuneAlone(Graph::Node* node, const char* type,
                 std::initializer_list<std::pair<const char*, const char*>> attrs) {
    if (!CanBecome(node, type)) return;
    OpDesc op{type, node->inputs, {{"Out", {ResultOf(*node)}}}};
    for (const auto& [ours, theirs] : attrs) op.attrs[ours] = node->GetAttr(theirs);
    graph_.Replace(node, std::move(op));
  }

  Graph& graph_;
  const NameSet exact_;
};

}  // namespace

void UseTunedOps(Graph& graph) {
  Tuner tuner(graph);
  for (Graph::Node* node : graph.Nodes()) tuner.Visit(node);
}

}  // namespace scull
