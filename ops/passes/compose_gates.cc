#include <cmath>
#include <numbers>

#include "ops/passes/passes.h"
#include "ops/passes/steps.h"

namespace scull {
namespace {

using fused::ActivationKind;

class Composer {
 public:
  explicit Composer(Graph& graph) : graph_(graph) {}

  void Visit(Graph::Node* node) {
    if (!Rewritable(node) || node->type != "elementwise_mul" || node->Attr<int>("axis") != -1)
      return;
    for (const char* slot : {"X", "Y"}) {
      const std::string x = node->Input(slot), other = OtherOperand(*node, x);
      if (graph_.TypeOf(x).dtype != DataType::kFloat32) return;
      // Otherwise each step in a chain of scalar products would trace all those before it.
      if (!graph_.Constant(x) && ComposeActivation(node, x, other)) return;
    }
  }

 private:
  // scale * source + shift.
  struct Line {
    std::string source;
    float scale = 1, shift = 0;
  };

  // Follows a value back through scalar affine steps, but not past `stop`.
  Line TraceBack(const std::string& name, const std::string& stop) const {
    Line line{name};
    while (line.source != stop) {
      const Graph::Node* step = PrivateProducer(graph_, line.source);
      if (!step || (step->type != "scale" && !IsBasicArithmetic(*step))) break;
      const std::string& input =
          step->Input(graph_.Constant(step->Input("X")) && IsBasicArithmetic(*step) ? "Y" : "X");
      const auto affine = MatchScalarAffine(graph_, *step, input, graph_.TypeOf(input).rank);
      if (!affine) break;
      line = {input, line.scale * affine->scale, line.scale * affine->shift + line.shift};
    }
    return line;
  }

  // x * g(x), where exporters have spelled out swish, hard swish or GELU.
  bool ComposeActivation(Graph::Node* product, const std::string& x, const std::string& gate) {
    const Line outer = TraceBack(gate, x);
    const Graph::Node* curve = PrivateProducer(graph_, outer.source);
    if (!curve || curve->Inputs("X").size() != 1) return false;
    const Line inner = TraceBack(curve->Input("X"), x);
    if (inner.source != x) return false;

    const auto replace = [&](const char* type, AttributeMap attrs, float scale) {
      const std::string composed = graph_.NewName(x);
      graph_.InsertBefore(product, {type, {{"X", {x}}}, {{"Out", {composed}}}, std::move(attrs)});
      graph_.Replace(product, {"scale", {{"X", {composed}}}, product->outputs, {{"scale", scale}}});
      return true;
    };
    if (curve->type == "erf") {
      const bool is_gelu = inner.shift == 0 &&
                           std::abs(inner.scale - std::numbers::sqrt2 / 2) < 2e-7 &&
                           outer.scale == outer.shift;
      return is_gelu && replace("gelu", {{"approximate", false}}, 2 * outer.scale);
    }
    const auto activation = MatchActivation(graph_, *curve);
    if (!activation || outer.shift != 0) return false;
    const auto [kind, alpha, beta, scale, shift] = *activation;
    if (kind == ActivationKind::kSigmoid && inner.scale == 1 && inner.shift == 0) {
      return replace("silu", {}, outer.scale);
    }
    // hard_swish is x * clip(x / 6 + 1 / 2, 0, 1).
    const auto is_hard_swish = [](float slope, float offset) {
      return std::abs(slope - 1.0 / 6) < 1e-7 && std::abs(offset - 0.5) < 1e-7;
    };
    if (kind == ActivationKind::kHardSigmoid &&
        is_hard_swish(alpha * inner.scale, alpha * inner.shift + beta)) {
      return replace("hard_swish", {}, outer.scale);
    }
    return kind == ActivationKind::kClip && alpha == 0 &&
           is_hard_swish(inner.scale / beta, inner.shift / beta) &&
           replace("hard_swish", {}, outer.scale * beta);
  }

  Graph& graph_;
};

}  // namespace

void ComposeGates(Graph& graph) {
  Composer composer(graph);
  for (Graph::Node* node : graph.Nodes()) composer.Visit(node);
  RemoveDeadCode(graph);
}

}  // namespace scull
