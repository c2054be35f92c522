#include "ops/passes/optimize.h"

#include "framework/registry/op_table.h"
#include "ops/import/users_ops.h"
#include "ops/passes/bodies.h"
#include "ops/passes/growing_caches.h"
#include "ops/passes/passes.h"
#include "ops/passes/queries.h"

namespace scull {
namespace {

void RunPasses(Graph& graph) {
  for (const Pass pass : {RemoveDeadCode, FoldConstants, RemoveDeadCode, RemoveCopies}) pass(graph);
  for (const Pass pass : graph.back_end().passes) {
    graph.FreeRemovedNodes();
    pass(graph);
  }
}

std::string WhyPlain(const Graph::Node& node) {
  if (HasReplacedKernel(node.type)) return "its kernel has been replaced";
  return node.why_plain.empty() ? "there is no tuned kernel for it" : node.why_plain;
}

}  // namespace

Model Optimize(Model model, const Place& place, const std::vector<std::string>& kept,
               const Limits& limits, std::vector<PlainOp>* plain_ops, DataType precision) {
  const auto optimize = [&](Graph& graph) {
    RunPasses(graph);
    if (!plain_ops) return;
    for (const Graph::Node* node : graph.Nodes()) {
      const bool computes =
          !IsOneOf(*node, {"feed", "fetch", "assign"}) && node->SubBlocks().empty();
      if (IsPrivate(*node) || !computes) continue;
      plain_ops->push_back({OwnOpName(node->type), WhyPlain(*node)});
    }
  };
  if (kept.empty()) AppendToCaches(model, place);
  Compilation compilation(model, place, limits);
  compilation.halves.is_asked_for = precision == DataType::kFloat16;
  OptimizeBodies(model, kept, compilation, optimize);
  Graph graph(std::move(model), kept, compilation);
  optimize(graph);
  return std::move(graph).Finish();
}

}  // namespace scull
