// The transpositions between the program's NCHW and the fused convolutions' NHWC.
#pragma once

#include "framework/registry/op_registry.h"
#include "ops/passes/graph.h"

namespace scull {

inline constexpr int kToNhwc[] = {0, 2, 3, 1};
inline constexpr int kToNchw[] = {0, 3, 1, 2};

inline OpDesc TransposeOp(const std::string& x, std::span<const int> order,
                          const std::string& out) {
  return {"_transpose",
          {{"X", {x}}},
          {{"Out", {out}}},
          {{"order", IntList(order.begin(), order.end())}}};
}

// Turns an NCHW value just before `reader`, and returns the name of the result.
inline std::string InsertToNhwc(Graph& graph, Graph::Node* reader, const std::string& x) {
  std::string turned = graph.NewName(x);
  graph.Fold(graph.InsertBefore(reader, TransposeOp(x, kToNhwc, turned)));
  return turned;
}

// Puts `op`, whose first output is in another layout, in the node's place. After it comes
// `turn_back(twin, result)` for each tensor of that output, which gives the result its old name.
template <typename TurnBack>
void ReplaceInOtherLayout(Graph& graph, Graph::Node* node, OpDesc op, const TurnBack& turn_back) {
  const std::string& slot = OpRegistry::Schema(op.type).outputs[0].name;
  const std::vector<std::string> results = op.Outputs(slot);
  for (std::string& name : op.outputs[slot]) name = graph.NewName(name);
  graph.Replace(node, std::move(op));
  for (size_t i = 0; i < results.size(); ++i) {
    graph.InsertAfter(node, turn_back(node->Outputs(slot)[i], results[i]));
  }
}

}  // namespace scull
