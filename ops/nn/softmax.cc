#include "framework/registry/op_builder.h"
#include "ops/math/reduce.h"
#include "ops/rules.h"

namespace scull {
namespace {

void SoftmaxRule(InferShapeContext& context) {
  AxisOf(context.GetInputDim("X"), context.Attr<int>("axis"));
  SameAsX(context);
}

void SoftmaxSlots(OpBuilder& op) {
  op.Input("X").Attr<int>("axis", -1).IsAxis().Output("Out").RankOf("X");
  op.LayoutAgnostic().Inexact().Shape(SoftmaxRule).Pir();
}

}  // namespace

SCULL_PURE_OP(softmax, "exp(X), scaled to sum to 1 along an axis.").With(SoftmaxSlots);
SCULL_PURE_OP(log_softmax, "log(softmax(X)).").With(SoftmaxSlots);

}  // namespace scull
