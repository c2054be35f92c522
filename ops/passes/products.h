#pragma once

#include <optional>

#include "ops/passes/queries.h"

namespace scull {

// The _matmul that does what a replaceable matmul or matmul_v2 does, if there is one.
inline std::optional<OpDesc> TunedProduct(const Graph& graph, Graph::Node* node) {
  const bool is_old = node->type == "matmul";  // it has rules of its own for vectors
  const std::string& result = ResultOf(*node);
  if (!RequireTuned(graph, node, result) ||
      !Require(node, !is_old || graph.TypeOf(result).rank >= 2, "a factor may be a vector")) {
    return {};
  }
  OpDesc op{"_matmul", node->inputs, node->outputs};
  op.attrs["transpose_y"] = node->GetAttr(is_old ? "transpose_Y" : "trans_y");
  op.attrs["alpha"] = is_old ? node->Attr<float>("alpha") : 1.0F;
  const bool transposes_x = node->Attr<bool>(is_old ? "transpose_X" : "trans_x");
  return Require(node, !transposes_x, "it transposes its first factor") ? std::optional(op)
                                                                        : std::nullopt;
}

}  // namespace scull
