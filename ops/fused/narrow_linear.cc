// As _pack_matrix and _linear, for a matrix of int8 or finite float16, which stays so. It has more
// than one column, and Scale multiplies each.

#include "ops/fused/matmul.h"
#include "ops/rules.h"

namespace scull::fused {
namespace {

void PackedNarrowShape(InferShapeContext& context) {
  CheckVector(context, "Matrix", context.Attr<int64_t>("depth") * context.Attr<int64_t>("columns"));
  context.SetOutputDim("Out", {-1});
}

void NarrowLinearShape(InferShapeContext& context) {
  const LinearSpec spec(context);
  CheckVector(context, "Scale", spec.columns);
  SetEpilogueOutput(context, spec.result);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(_pack_narrow, "Rearranges a matrix of int8 or float16, and keeps its dtype.")
    .Input("Matrix")
    .Attr<int>("depth").GreaterThan(0)
    .Attr<int>("columns").GreaterThan(1)
    .Attr<bool>("transposed", false)
    .Output("Out")
    .Shape(PackedNarrowShape);

SCULL_PURE_OP(_narrow_linear, "X times a packed matrix of int8 or float16, with an epilogue.")
    .Input("X")
    .Input("Matrix")
    .Input("Scale")
    .With(WithEpilogue)
    .With(WithLinear)
    .Output("Out").TypeOf("Scale").OfRank(LinearRank)
    .Inexact()
    .Shape(NarrowLinearShape)
    .Flops(LinearFlops);
// clang-format on

}  // namespace scull::fused
