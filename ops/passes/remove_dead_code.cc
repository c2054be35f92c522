#include <algorithm>

#include "ops/passes/passes.h"

namespace scull {

void RemoveDeadCode(Graph& graph) {
  const auto is_needed = [&](const std::string& name) { return graph.IsNeeded(name); };
  const std::vector<Graph::Node*> nodes = graph.Nodes();
  std::for_each(nodes.rbegin(), nodes.rend(), [&](Graph::Node* node) {
    if (!node->opaque && std::ranges::none_of(node->OutputNames(), is_needed)) graph.Remove(node);
  });
}

}  // namespace scull
