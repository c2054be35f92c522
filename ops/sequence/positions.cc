// Ops that need each step's position in its sequence. They take [rows, width] with a LoD, or
// [batch, steps, width] without.

#include "framework/registry/op_builder.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

int64_t SameStepsAsX(InferShapeContext& c) {
  const DenseTensor& x = c.InputTensor("X");
  SCULL_ENFORCE(x.rank() == 3 || (x.rank() == 2 && !x.lod().empty()),
                "X must be [batch, steps, width], or [rows, width] with a LoD");
  c.SetOutputDim("Out", x.dims());
  return x.dims().at(-1);
}

void RowConvRule(InferShapeContext& c) {
  const DDim& filter = c.GetInputDim("Filter");
  SCULL_ENFORCE_EQ(filter.size(), 2, "rank of Filter");
  const int64_t width = SameStepsAsX(c);
  SCULL_ENFORCE_EQ(filter[1], width, "columns of Filter");
}

void PositionEncodingRule(InferShapeContext& c) {
  const int64_t width = SameStepsAsX(c);
  SCULL_ENFORCE(width % 2 == 0, "the width of X must be even, not ", width);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(row_conv, "Each step becomes the sum over k of Filter[k] times the step k later.")
    .Input("X")
    .Input("Filter")
    .Output("Out").RankOf("X")
    .Shape(RowConvRule)
    .Pir();

SCULL_PURE_OP(add_position_encoding,
              "alpha * X + beta * sines and then cosines of each step's position, as in Transformer.")
    .Input("X")
    .Attr<float>("alpha", 1)
    .Attr<float>("beta", 1)
    .Output("Out").RankOf("X")
    .Shape(PositionEncodingRule)
    .Pir();
// clang-format on

}  // namespace scull
