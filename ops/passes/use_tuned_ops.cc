#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "ops/passes/passes.h"
#include "ops/passes/tail.h"

namespace scull {
namespace {

using Names = absl::flat_hash_set<std::string>;

// Whether the last bit of an input can change the result by a whole step.
bool IsDiscontinuous(const OpDesc& op) {
  if (op.type == "cast") {
    return !HasFixedAttrs(op) || !IsFloatingPoint(op.Attr<DataType>("out_dtype"));
  }
  return IsOneOf(op, {"ceil", "elementwise_floordiv", "elementwise_mod", "equal", "floor",
                      "greater_equal", "greater_than", "less_equal", "less_than", "not_equal",
                      "round", "sign", "trunc", "trunc_divide"});
}

// Whether no program could count on exact inputs giving an exact result.
bool HidesRounding(const OpDesc& op) {
  return op.type.starts_with('_') || IsOneOf(op, {"gelu", "layer_norm", "matmul", "matmul_v2",
                                                  "shape", "sigmoid", "silu", "softmax", "tanh"});
}

// The values whose arithmetic must be done as it is written. Models compute indices in float32, and
// floor(41 / 41) is 1 where floor(41 * (1 / 41)) is 0.
Names FindExactValues(Graph& graph) {
  Names exact;
  const auto is_exact = [&](const std::string& name) { return exact.contains(name); };
  const std::vector<Graph::Node*> nodes = graph.Nodes();
  std::for_each(nodes.rbegin(), nodes.rend(), [&](const Graph::Node* node) {
    if (IsDiscontinuous(*node) ||
        (!HidesRounding(*node) && std::ranges::any_of(node->OutputNames(), is_exact))) {
      for (std::string& name : node->InputNames()) exact.insert(std::move(name));
    }
  });
  return exact;
}

class Tuner {
 public:
  explicit Tuner(Graph& graph) : graph_(graph), types_(graph), exact_(FindExactValues(graph)) {}

  void Visit(Graph::Node* node) {
    if (!node->removed && !node->opaque && IsResize(*node)) return TuneResize(node);
    if (!Rewritable(node) || node->Inputs("X").size() != 1) return;
    if (!types_[node->Input("X")].is_float32) return;
    if (TuneActivation(node) || TuneArithmetic(node)) return;
    std::optional<OpDesc> tuned = TunedForm(*node);
    if (tuned && graph_.HasKernel(tuned->type)) graph_.Replace(node, std::move(*tuned));
  }

 private:
  void Finish(Tail& tail, OpDesc op) {
    if (!exact_.contains(tail.result())) tail.TakeScalarSteps(types_[tail.result()].rank);
    op.outputs = {{"Out", {tail.result()}}};
    tail.AddEpilogueTo(op);
    tail.ReplaceWith(std::move(op));
  }

  // Its sizes may come from tensors.
  void TuneResize(Graph::Node* node) {
    const auto method = node->Attr<std::string_view>("interp_method");
    if (!types_[node->Input("X")].is_image() || (method != "nearest" && method != "bilinear") ||
        node->Attr<std::string_view>("data_layout") != "NHWC" || !node->Inputs("out_d").empty() ||
        !graph_.HasKernel("_resize")) {
      return;
    }
    OpDesc op = *node;
    op.attrs["steps_by_scale"] = op.type.ends_with("_v2");
    op.type = "_resize";
    graph_.Replace(node, std::move(op));
  }

  bool TuneActivation(Graph::Node* node) {
    const std::string& x = node->Input("X");
    auto activation = MatchActivation(graph_, *node);
    if (!activation) {
      activation = MatchScalarAffine(graph_, *node, x, types_[x].rank);
      if (activation && exact_.contains(ResultOf(*node))) return false;
    }
    if (!activation || activation->kind == fused::ActivationKind::kPRelu ||
        !graph_.HasKernel("_activate")) {
      return false;
    }
    Tail tail(graph_, node);
    tail.activation = *activation;
    Finish(tail, {"_activate", {{"X", {x}}}});
    return true;
  }

  bool TuneArithmetic(Graph::Node* node) {
    if (!IsOneOf(*node,
                 {"elementwise_add", "elementwise_sub", "elementwise_mul", "elementwise_div"}) ||
        !graph_.HasKernel("_binary")) {
      return false;
    }
    const ValueType x = types_[node->Input("X")], y = types_[node->Input("Y")];
    const int axis = node->Attr<int>("axis");
    const bool aligns_ends =
        axis == -1 || (std::min(x.rank, y.rank) >= 0 && axis == std::abs(x.rank - y.rank));
    if (!y.is_float32 || !aligns_ends) return false;
    Tail tail(graph_, node);
    tail.TakeActivation({.count = 0, .axis = 0, .rank = ValueType::kUnknownRank});
    const std::string operation = node->type.substr(node->type.find('_') + 1);
    Finish(tail, {"_binary", node->inputs, {}, {{"operation", operation}}});
    return true;
  }

  // The private op that does the same as this one alone.
  std::optional<OpDesc> TunedForm(const OpDesc& op) const {
    const auto with = [&](const char* type, AttributeMap attrs) {
      return OpDesc{type, op.inputs, {{"Out", {ResultOf(op)}}}, std::move(attrs)};
    };
    if (op.type == "softmax") return with("_softmax", {{"axis", op.GetAttr("axis")}});
    if (op.type == "transpose2") return with("_transpose", {{"order", op.GetAttr("axis")}});
    if (op.type == "layer_norm") {
      for (const std::string& name : op.InputNames()) {
        if (!types_[name].is_float32) return {};
      }
      return with("_layer_norm",
                  {{"axis", op.GetAttr("begin_norm_axis")}, {"epsilon", op.GetAttr("epsilon")}});
    }
    if (op.type == "matmul_v2" && !op.Attr<bool>("trans_x")) {
      return with("_matmul", {{"transpose_y", op.GetAttr("trans_y")}});
    }
    // The older op has rules of its own for vectors.
    if (op.type == "matmul" && !op.Attr<bool>("transpose_X") && types_[ResultOf(op)].rank >= 2) {
      return with("_matmul",
                  {{"transpose_y", op.GetAttr("transpose_Y")}, {"alpha", op.GetAttr("alpha")}});
    }
    return {};
  }

  Graph& graph_;
  const ValueTypes types_;
  const Names exact_;
};

}  // namespace

void UseTunedOps(Graph& graph) {
  Tuner tuner(graph);
  for (Graph::Node* node : graph.Nodes()) tuner.Visit(node);
}

}  // namespace scull
