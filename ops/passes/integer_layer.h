#pragma once

#include "ops/fused/weight_levels.h"
#include "ops/passes/packer.h"
#include "ops/passes/tail.h"

namespace scull {

// A convolution or product whose input and weights are both quantised. See ops/fused/integer.h.
struct IntegerLayer {
  // The `_round` that gives `x`, or null.
  static Graph::Node* RoundingOf(const Graph& graph, const std::string& x);

  // Takes in the steps that follow, and puts `op` in the place of them and the layer. `op` has the
  // type and the attributes of the shape. `filter` has the attributes for packing.
  void Fuse(Graph& graph, Packer& packer, Tail& tail, OpDesc op, AttributeMap filter) const;

  Graph::Node* input;  // a `_round`
  WeightLevels weights;
  Channels channels;
  bool turns_input = false;   // to NHWC
  bool turns_result = false;  // from NHWC, and the residual to it
};

}  // namespace scull
