// The ops that a fused op can take in as a step of its epilogue.
#pragma once

#include <optional>

#include "ops/fused/activation.h"
#include "ops/passes/queries.h"

namespace scull {

bool IsBasicArithmetic(const OpDesc& op);  // +, -, * or /

// Where a value keeps its channels.
struct Channels {
  int64_t count;
  int axis;  // from the start; -1 is the last
  int rank;  // of the value; -1 if unknown
};

// y = scale * x + shift, with one value for each channel or one for all.
struct Affine {
  std::vector<float> scale, shift;
};

// What the op does to its input `x`, if it is such a step and leaves the shape as it is.
std::optional<Affine> MatchAffine(const Graph& graph, const OpDesc& op, const std::string& x,
                                  const Channels& channels);
// The same for a step that treats all elements alike. Its kind is kIdentity.
std::optional<fused::Activation> MatchScalarAffine(const Graph& graph, const OpDesc& op,
                                                   const std::string& x, int rank);

// For kPRelu, the slopes are the constant input Alpha, along axis 1.
std::optional<fused::Activation> MatchActivation(const Graph& graph, const OpDesc& op);

}  // namespace scull
