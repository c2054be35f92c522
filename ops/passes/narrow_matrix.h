// A weight that is stored in int8 or float16 reaches its product through a `cast`, and perhaps an
// `elementwise_mul` by its scales. Where the back end can multiply by the stored matrix, those two
// are not folded, so the weight never exists in float32.
#pragma once

#include <optional>

#include "ops/passes/queries.h"

namespace scull {

// Whether the op makes float32 of `input`, a matrix of int8 or float16.
bool WidensMatrix(const OpDesc& op, const DenseTensor* input);

// Whether the node does so for one product alone, which FuseLinearLayers will deal with.
bool WidensForProduct(const Graph& graph, const Graph::Node& node);

struct NarrowMatrix {
  // Those ops, if they are what gives `value`.
  static std::optional<NarrowMatrix> Find(const Graph& graph, const std::string& value);

  const std::string& stored() const { return cast->Input("X"); }
  // A factor for each position of that axis, if the ops do no more than that.
  std::optional<std::vector<float>> Scales(const Graph& graph, int axis) const;
  void Fold(Graph& graph) const;
  void Remove(Graph& graph) const;

  Graph::Node* cast;
  Graph::Node* scaling;  // or null
};

}  // namespace scull
