// Attention reads its queries, keys and values through strides. So it can skip the ops that only
// cut them from a larger tensor, reorder their axes, repeat their heads or scale them.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "ops/passes/queries.h"

namespace scull {

// A value that an op only multiplies by a constant number.
struct ScaledValue {
  std::string value;
  float scale = 1;
};
std::optional<ScaledValue> MatchScaling(const Graph& graph, const OpDesc& op);

// The axes of a transposition, counted from the start. Empty unless they are a permutation.
IntList AxesOfTransposition(const OpDesc& transposition);

class HeadViews {
 public:
  explicit HeadViews(Graph& graph) : graph_(graph) {}

  // Makes input `slot` of an _attention read the axes `order` of `value`, from as far back as it
  // can. Returns the factor that this leaves out.
  float Connect(OpDesc& attention, const char* slot, std::string value, IntList order);

  // Removes the skipped ops, unless something still needs more of them than their shapes.
  void RemoveSkippedOps();

 private:
  struct View;

  bool SkipTransposition(const Graph::Node& node, View& view) const;
  bool SkipCut(const Graph::Node& node, View& view) const;
  bool SkipRepeats(Graph::Node* node, View& view);
  Graph::Node* ShapeFromInput(const Graph::Node& node, Graph::Node* shape);

  Graph& graph_;
  std::set<const Graph::Node*> skipped_;
  std::map<const Graph::Node*, std::string> full_shapes_;  // of reshapes, from _unrepeated
};

}  // namespace scull
