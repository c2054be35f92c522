#pragma once

#include "framework/core/function_ref.h"
#include "ops/passes/steps.h"

namespace scull {

// An op, and the ops after it that can become its epilogue. In order and each optional, they are:
// affine steps, the addition of a residual, an activation, and scalar affine steps.
class Tail {
 public:
  Tail(Graph& graph, Graph::Node* head) : graph_(graph), nodes_{head} {}

  // Each of these takes in the next ops if they are of its kind.
  void TakeAffineSteps(const Channels& channels);
  // Only a value of this rank, unless that is unknown.
  void TakeResidual(int rank);
  void TakeActivation(const Channels& channels);
  void TakeScalarSteps(int rank);
  // Takes in a `_round` if `take_more` then takes in something too. Returns its attribute, or none.
  Attribute TakeRoundingBefore(FunctionRef<void()> take_more);

  // Gives `op` the inputs Bias and Slopes where they are needed, and its activation.
  void AddEpilogueTo(OpDesc& op) const;
  // Gives `pack` the input Scale where it is needed.
  void AddScaleTo(OpDesc& pack) const;

  Graph::Node* last() const { return nodes_.back(); }
  const std::string& result() const { return ResultOf(*last()); }
  // Puts `op` in the place of the last node, where all of its inputs exist, and drops the others.
  void ReplaceWith(OpDesc op);

  Affine affine;  // empty, or for each channel
  std::string residual;
  fused::Activation activation;
  std::string slopes;

 private:
  Graph::Node* Next() const {
    return last()->opaque ? nullptr : Rewritable(graph_.OnlyReader(result()));
  }

  Graph& graph_;
  std::vector<Graph::Node*> nodes_;
};

}  // namespace scull
