#include <algorithm>

#include "ops/passes/passes.h"
#include "ops/passes/queries.h"

namespace scull {

bool RemoveIfDead(Graph& graph, Graph::Node* node) {
  const auto is_needed = [&](const std::string& name) { return graph.IsNeeded(name); };
  if (!node->opaque && std::ranges::none_of(node->OutputNames(), is_needed)) graph.Remove(node);
  return node->removed;
}

void RemoveDeadCode(Graph& graph) {
  const std::vector<Graph::Node*> nodes = graph.Nodes();
  std::for_each(nodes.rbegin(), nodes.rend(),
                [&](Graph::Node* node) { RemoveIfDead(graph, node); });
}

}  // namespace scull
