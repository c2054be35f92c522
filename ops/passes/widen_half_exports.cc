#include <algorithm>

#include "framework/registry/op_registry.h"
#include "ops/passes/half_precision.h"
#include "ops/passes/passes.h"

namespace scull {
namespace {

bool HoldsHalves(const Graph& graph, const std::string& name) {
  return graph.TypeOf(name).dtype == DataType::kFloat16;
}

// Lowering has put casts on both sides of such a layer.
bool IsExportedInHalf(const Graph& graph, const Graph::Node& node) {
  if (!OpRegistry::Schema(node.type).flops) return false;
  const Graph::Node* reader = graph.OnlyReader(ResultOf(node));
  const auto is_widened = [&](const std::string& name) {
    return graph.Constant(name) || SourceOfCast(graph, name, DataType::kFloat16);
  };
  return reader && reader->type == "cast" && HoldsHalves(graph, ResultOf(*reader)) &&
         std::ranges::all_of(node.InputNames(), is_widened);
}

// Ops that only move elements were left in float16, and stand between the casts.
void WidenOp(Graph& graph, Graph::Node* node) {
  const auto has_twin = [&](const std::string& name) {
    return HoldsHalves(graph, name) && SourceOfCast(graph, name, DataType::kFloat32);
  };
  if (std::ranges::none_of(node->InputNames(), has_twin)) return;
  OpDesc op = *node;
  for (auto& [slot, names] : op.inputs) {
    for (std::string& name : names) {
      if (!HoldsHalves(graph, name)) continue;
      name = has_twin(name) ? *SourceOfCast(graph, name, DataType::kFloat32)
                            : InsertCast(graph, node, name, DataType::kFloat32);
    }
  }
  const auto is_half = [&](const std::string& name) { return HoldsHalves(graph, name); };
  const auto is_single = [&](const std::string& name) { return IsTuned(graph, name); };
  if (node->type == "cast" && is_single(ResultOf(*node)) &&
      !graph.IsNamedOutside(ResultOf(*node))) {
    graph.Redirect(ResultOf(*node), op.Input("X"));
  } else if (node->type == "cast" || node->type == "shape") {
    graph.Replace(node, std::move(op));
  } else if (std::ranges::any_of(node->OutputNames(), is_half)) {
    ReplaceInOtherDtype(graph, node, std::move(op), DataType::kFloat16, DataType::kFloat32);
  }
}

}  // namespace

void WidenHalfExports(Graph& graph) {
  bool has_half_layers = false;
  for (const Graph::Node* node : graph.Nodes()) {
    if (!IsExportedInHalf(graph, *node)) continue;
    has_half_layers = true;
    for (const std::string& name : node->InputNames()) {
      if (graph.Constant(name)) graph.halves().exported_weights.insert(name);
    }
  }
  if (!has_half_layers) return;  // a float32 model may round on purpose
  for (Graph::Node* node : graph.Nodes()) {
    if (!node->opaque && node->traits->is_built_in) WidenOp(graph, node);
  }
  RemoveDeadCode(graph);
}

}  // namespace scull
