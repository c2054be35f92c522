#include "framework/registry/op_builder.h"

namespace scull {
namespace {

void PadLikeRule(InferShapeContext& c) {
  const DDim& outer = c.GetInputDim("X");
  const DDim& inner = c.GetInputDim("Y");
  SCULL_ENFORCE_EQ(inner.size(), outer.size(), "rank of Y");
  for (int axis = 0; axis < outer.size(); ++axis) {
    SCULL_ENFORCE_LE(inner[axis], outer[axis], "size of axis ", axis, " of Y");
  }
  c.SetOutputDim("Out", outer);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(pad_constant_like, "Y with `pad_value` after each axis, up to the shape of X.")
    .Input("X").ShapeOnly()
    .Input("Y")
    .Attr<float>("pad_value", 0)
    .Output("Out").RankOf("Y")
    .KernelTypeFrom("Y")
    .Shape(PadLikeRule);
// clang-format on

}  // namespace scull
