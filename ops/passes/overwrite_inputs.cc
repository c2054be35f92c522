#include <map>

#include "ops/passes/passes.h"
#include "ops/passes/queries.h"

namespace scull {
namespace {

// Whether the op's result has a buffer to itself, which is no view of an input that lives on.
bool OwnsResult(const Graph::Node* node) {
  return node && IsPrivate(*node) && !node->traits->may_return_view;
}

}  // namespace

void OverwriteInputs(Graph& graph) {
  std::map<std::string, size_t> reads_done;  // by earlier ops that keep no view of the value
  for (Graph::Node* node : graph.Nodes()) {
    std::vector<std::string> slots;
    for (const std::string& slot : node->traits->overwritable) {
      const std::string& name = node->Input(slot);
      if (OwnsResult(graph.Producer(name)) && !graph.IsObserved(name) &&
          reads_done[name] + 1 == graph.CountReads(name)) {
        slots.push_back(slot);
      }
    }
    if (!slots.empty()) {
      OpDesc op = *node;
      op.attrs["may_overwrite"] = std::move(slots);
      graph.Replace(node, std::move(op));
    }
    if (!OwnsResult(node)) continue;
    for (const std::string& name : node->InputNames()) ++reads_done[name];
  }
}

}  // namespace scull
