// Sums whose axes are not listed in an attribute.

#include "framework/registry/op_builder.h"
#include "ops/rules.h"

namespace scull {
namespace {

DataType WidenedForTotal(DataType dtype) {
  return dtype == DataType::kBool || dtype == DataType::kInt32 ? DataType::kInt64 : dtype;
}

void ReduceAsRule(InferShapeContext& c) {
  const DenseTensor& x = c.InputTensor("x");
  CheckBroadcastsTo(c, "target", x.dims());
  c.SetOutputDim("out", c.GetInputDim("target"), WidenedForTotal(x.dtype()));
}

void IdentityLossRule(InferShapeContext& c) {
  c.SetOutputDim("Out", c.Attr<int>("reduction") == 2 ? c.GetInputDim("X") : DDim());
}

}  // namespace

// clang-format off
SCULL_PURE_OP(reduce_as, "Sums x over the axes along which target would broadcast to it.")
    .Input("x")
    .Input("target").ShapeOnly()
    .Output("out").RankOf("target")
    .OfType([](const TypeContext& c) { return WidenedForTotal(c.Input("x").dtype); })
    .Shape(ReduceAsRule)
    .Pir();

SCULL_PURE_OP(identity_loss, "The sum of X, its mean or X itself, as `reduction` is 0, 1 or 2.")
    .Input("X")
    .Attr<int>("reduction", 1).OneOf({0, 1, 2})
    .Output("Out")
    .Shape(IdentityLossRule)
    .Pir();
// clang-format on

}  // namespace scull
