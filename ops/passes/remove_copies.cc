#include <algorithm>

#include "framework/core/complex_types.h"
#include "framework/program/copy_op.h"
#include "ops/passes/passes.h"
#include "ops/passes/queries.h"

namespace scull {
namespace {

// At inference, dropout is a multiplication by a constant.
void DropoutToScale(Graph& graph, Graph::Node* node) {
  const bool is_rescaled =
      node->Attr<std::string_view>("dropout_implementation") == "upscale_in_train";
  const float scale = is_rescaled ? 1 : 1 - node->Attr<float>("dropout_prob");
  graph.Replace(
      node,
      {"scale", {{"X", {node->Input("X")}}}, {{"Out", {ResultOf(*node)}}}, {{"scale", scale}}});
}

bool IsCopy(const Graph& graph, const OpDesc& op) {
  if (IsOneOf(op, {"quantize_linear", "dequantize_linear"})) {
    return op.Attr<bool>("only_observer") &&
           graph.TypeOf(op.Input("X")).dtype == DataType::kFloat32;
  }
  if (op.type == "moving_average_abs_max_scale") return !op.Outputs("Out").empty();
  return op.type == "assign" ||
         (op.type == "scale" && op.Attr<float>("scale") == 1 && op.Attr<float>("bias") == 0 &&
          !IsComplex(graph.TypeOf(op.Input("X")).dtype));  // 0 times an infinite part is NaN
}

// The op before the copy writes its result, or else the copy becomes a free view.
void KeepName(Graph& graph, Graph::Node* node) {
  const std::string x = node->Input("X"), copy = ResultOf(*node);
  Graph::Node* producer = graph.OnlyReader(x) ? graph.Producer(x) : nullptr;
  if (!producer) return graph.Replace(node, CopyOp(x, copy));
  OpDesc op = *producer;
  for (auto& [slot, names] : op.outputs) std::ranges::replace(names, x, copy);
  graph.Remove(node);
  graph.Replace(producer, std::move(op));
}

}  // namespace

void RemoveCopies(Graph& graph) {
  for (Graph::Node* node : graph.Nodes()) {
    if (!Rewritable(node)) continue;
    if (node->type == "dropout") DropoutToScale(graph, node);
    if (!IsCopy(graph, *node)) continue;
    const std::string& copy = ResultOf(*node);
    if (graph.IsNamedOutside(copy)) {  // as is the `scale` that Paddle puts before each output
      KeepName(graph, node);
      continue;
    }
    graph.Redirect(copy, node->Input("X"));
    graph.Remove(node);
  }
}

}  // namespace scull
