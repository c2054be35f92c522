// What several passes look for in an op.
#pragma once

#include <optional>

#include "ops/fused/activation.h"
#include "ops/passes/graph.h"

namespace scull {

bool IsOneOf(const OpDesc& op, std::initializer_list<std::string_view> types);
bool IsConvolution(const OpDesc& op);  // in two dimensions, transposed or not
bool IsResize(const OpDesc& op);       // of images, nearest or bilinear
bool IsArithmetic(const OpDesc& op);   // X and Y, element by element, keeping the dtype
bool IsUnary(const OpDesc& op);        // the same with X alone

// Whether it is a step of quantisation with one scale for the whole of X.
bool QuantizesUniformly(const OpDesc& op);

// Whether a layout attribute says NCHW, for which old files have AnyLayout.
bool SaysNchw(const OpDesc& op, const char* attr);

// Whether no attribute comes from a tensor, so that the values in `op.attrs` are the real ones.
bool HasFixedAttrs(const OpDesc& op);

// The op's first output.
const std::string& ResultOf(const OpDesc& op);
// Of an op with the inputs X and Y, the one that is not `name`.
const std::string& OtherOperand(const OpDesc& op, const std::string& name);
// The rank of what `mul` makes of a matrix.
int ResultRankOfMul(const OpDesc& op);

// The node if it may still be rewritten: it is there, not opaque, and has fixed attributes.
Graph::Node* Rewritable(Graph::Node* node);
// The producer, if it is rewritable and nothing but one reader needs its result.
Graph::Node* PrivateProducer(const Graph& graph, const std::string& name);

// Null unless the value is a float32 constant on the host, and not empty.
const DenseTensor* FloatConstant(const Graph& graph, const std::string& name);
std::string AddVector(Graph& graph, const std::string& hint, const std::vector<float>& values);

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
