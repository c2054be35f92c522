#include "framework/registry/op_builder.h"
#include "ops/math/reduce.h"
#include "ops/rules.h"

namespace scull {
namespace {

void SoftmaxRule(InferShapeContext& context) {
  AxisOf(context.GetInputDim("X"), context.Attr<int>("axis"));
  SameAsX(context);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(softmax, "exp(X), scaled to sum to 1 along an axis.")
    .Input("X")
    .Attr<int>("axis", -1).IsAxis()
    .Output("Out").RankOf("X")
    .LayoutAgnostic()
    .Inexact()
    .Shape(SoftmaxRule)
    .Pir();

SCULL_PURE_OP(log_softmax, "log(softmax(X)).")
    .Input("X")
    .Attr<int>("axis", -1).IsAxis()
    .Output("Out").RankOf("X")
    .LayoutAgnostic()
    .Inexact()
    .Shape(SoftmaxRule)
    .Pir();
// clang-format on

}  // namespace scull
