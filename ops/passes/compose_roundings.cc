// Paddle and Paddle-Lite have many ways to write "round to levels, and perhaps go back to reals".
// This pass makes one op of each that has a fixed scale, so that later passes need know only that.

#include <cmath>

#include "ops/fused/integer.h"
#include "ops/passes/passes.h"
#include "ops/passes/steps.h"

namespace scull {
namespace {

std::optional<fused::Rounding> MatchQuantizer(const Graph& graph, Graph::Node* node) {
  const bool is_linear = node->type == "quantize_linear";
  const DenseTensor* scale = FloatConstant(graph, node->Input(is_linear ? "Scale" : "InScale"));
  const bool is_whole = !is_linear || node->Attr<int>("quant_axis") < 0;
  if (!Require(node, scale && scale->numel() == 1 && is_whole, "it has no one constant scale")) {
    return {};
  }
  const int bits = node->Attr<int>("bit_length");
  const float top = *scale->data<float>();
  const float highest = is_linear ? node->Attr<float>("qmax") : std::ldexp(0.5F, bits) - 1;
  if (!Require(node, highest >= 1 && highest <= 127, "its levels do not fit a byte") ||
      !Require(node, top > 1e-30F && top < 1e30F, "its scale is out of range")) {
    return {};
  }
  const bool ties_to_even = node->Attr<int>("round_type") == 0;
  const bool dequantizes = node->type.starts_with("fake_quantize_dequantize");
  return fused::Rounding{highest * (1 / top), ties_to_even ? -highest - 1 : -highest, highest,
                         ties_to_even, dequantizes ? top / highest : 1};
}

// The factor, if all that the op does to `x` is to multiply it by a positive one.
std::optional<float> FactorOn(const Graph& graph, const OpDesc& op, const std::string& x) {
  const auto step =
      MatchAffine(graph, op, x, {.count = 1, .axis = 0, .rank = graph.TypeOf(x).rank});
  const bool scales = step && step->scale[0] > 0 && step->shift[0] == 0;
  return scales ? std::optional(step->scale[0]) : std::nullopt;
}

void ComposeRounding(Graph& graph, Graph::Node* node) {
  if (node->type == "quantize_linear" && node->Attr<bool>("only_observer")) return;
  if (!RequireTuned(graph, node, node->Input("X"))) return;
  std::optional<fused::Rounding> rounding = MatchQuantizer(graph, node);
  if (!rounding) return;
  OpDesc op{"_round", {{"X", node->Inputs("X")}}, {{"Out", {ResultOf(*node)}}}};
  Graph::Node* next = Rewritable(graph.OnlyReader(ResultOf(*node)));
  const auto factor = next && rounding->step == 1 && !IsBasicArithmetic(*next)
                          ? FactorOn(graph, *next, ResultOf(*node))
                          : std::nullopt;
  if (factor) {
    rounding->step = *factor;
    op.outputs["Out"] = {ResultOf(*next)};
  }
  op.attrs["rounding"] = fused::ToAttribute(*rounding);
  graph.Replace(factor ? next : node, std::move(op));
  if (factor) graph.Remove(node);
}

}  // namespace

void ComposeRoundings(Graph& graph) {
  for (Graph::Node* node : graph.Nodes()) {
    if (Rewritable(node) && IsOneOf(*node, {"quantize_linear", "fake_quantize_range_abs_max",
                                            "fake_quantize_moving_average_abs_max",
                                            "fake_quantize_dequantize_moving_average_abs_max"})) {
      ComposeRounding(graph, node);
    }
  }
}

}  // namespace scull
