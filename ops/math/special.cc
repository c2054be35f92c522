// The special functions of statistics and signal processing, element by element.

#include "ops/math/elementwise.h"
#include "ops/rules.h"

namespace scull {
namespace {

// Paddle's newer ops name their slots in lower case.
void SpecialOfOne(OpBuilder& op) {
  op.Input("x").Output("out").Elementwise().Inexact().Pir();
  op.Shape([](InferShapeContext& c) { c.SetOutputDim("out", c.GetInputDim("x")); });
}

void SpecialOfTwo(OpBuilder& op) {
  op.Input("x").Input("y").Output("out").Elementwise().Pir();
  op.Shape([](InferShapeContext& c) {
    c.SetOutputDim("out", BroadcastShape(c.GetInputDim("x"), c.GetInputDim("y")));
  });
}

}  // namespace

// clang-format off
SCULL_PURE_OP(i0, "The modified Bessel function of the first kind, of order 0.").With(SpecialOfOne);
SCULL_PURE_OP(i1, "The modified Bessel function of the first kind, of order 1.").With(SpecialOfOne);
SCULL_PURE_OP(i0e, "exp(-|x|) * i0(x).").With(SpecialOfOne);
SCULL_PURE_OP(i1e, "exp(-|x|) * i1(x).").With(SpecialOfOne);

SCULL_PURE_OP(polygamma, "The n-th derivative of digamma.")
    .With(SpecialOfOne)
    .Attr<int>("n").GreaterThan(0);

SCULL_PURE_OP(gammaincc, "The share of a gamma distribution of shape x that lies above y.")
    .With(SpecialOfTwo).Inexact();

SCULL_PURE_OP(nextafter, "The neighbour of x in the direction of y, among the values of its dtype.")
    .With(SpecialOfTwo).Stepwise();
// clang-format on

}  // namespace scull
