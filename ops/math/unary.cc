// Mathematical functions of one tensor, element by element.

#include "ops/math/elementwise.h"

namespace scull {
namespace {

void UnaryOfAnyNumber(OpBuilder& op) {
  UnarySlots(op);
  op.Shape([](InferShapeContext& context) {
    const DenseTensor& x = context.InputTensor("X");
    context.SetOutputDim("Out", x.dims(), RealOr(DataType::kFloat32, x.dtype()));
  });
  op.OfType([](const TypeContext& c) { return RealOr(DataType::kFloat32, c.Input("X").dtype); });
}

void ClipRule(InferShapeContext& context) {
  SCULL_ENFORCE_LE(context.Attr<double>("min"), context.Attr<double>("max"), "min");
  context.SetOutputDim("Out", context.GetInputDim("X"));
}

}  // namespace

// clang-format off
SCULL_PURE_OP(abs, "|X|.").With(RealValuedSlots).Pir();
SCULL_PURE_OP(sign, "-1, 0 or 1, as X is negative, zero or positive.")
    .With(UnarySlots)
    .Stepwise().Pir();
SCULL_PURE_OP(floor, "Rounds down.").With(UnarySlots).Stepwise().Pir();
SCULL_PURE_OP(ceil, "Rounds up.").With(UnarySlots).Stepwise().Pir();
SCULL_PURE_OP(trunc, "Rounds toward zero.").With(UnarySlots).Stepwise().Pir();
SCULL_PURE_OP(square, "X * X.").With(UnarySlots).Pir();
SCULL_PURE_OP(reciprocal, "1 / X.").With(UnarySlots).Pir();
SCULL_PURE_OP(sqrt, "The square root.").With(UnarySlots).Pir();
SCULL_PURE_OP(rsqrt, "1 / sqrt(X).").With(UnarySlots).Pir();
SCULL_PURE_OP(exp, "e to the power of X.").With(UnaryOfAnyNumber).Pir();
SCULL_PURE_OP(expm1, "exp(X) - 1.").With(UnaryOfAnyNumber).Pir();
SCULL_PURE_OP(log, "The natural logarithm.").With(UnaryOfAnyNumber).Pir();
SCULL_PURE_OP(log2, "The logarithm to base 2.").With(UnaryOfAnyNumber).Pir();
SCULL_PURE_OP(log10, "The logarithm to base 10.").With(UnaryOfAnyNumber).Pir();
SCULL_PURE_OP(log1p, "log(1 + X).").With(UnaryOfAnyNumber).Pir();
SCULL_PURE_OP(sin, "The sine.").With(UnarySlots).Pir();
SCULL_PURE_OP(cos, "The cosine.").With(UnarySlots).Pir();
SCULL_PURE_OP(tan, "The tangent.").With(UnarySlots).Pir();
SCULL_PURE_OP(asin, "The inverse sine.").With(UnarySlots).Pir();
SCULL_PURE_OP(acos, "The inverse cosine.").With(UnarySlots).Pir();
SCULL_PURE_OP(atan, "The inverse tangent.").With(UnarySlots).Pir();
SCULL_PURE_OP(sinh, "The hyperbolic sine.").With(UnarySlots).Pir();
SCULL_PURE_OP(cosh, "The hyperbolic cosine.").With(UnarySlots).Pir();
SCULL_PURE_OP(asinh, "The inverse hyperbolic sine.").With(UnarySlots).Pir();
SCULL_PURE_OP(acosh, "The inverse hyperbolic cosine.").With(UnarySlots).Pir();
SCULL_PURE_OP(atanh, "The inverse hyperbolic tangent.").With(UnarySlots).Pir();
SCULL_PURE_OP(erf, "The error function.").With(UnarySlots).Pir();
SCULL_PURE_OP(erfinv, "The inverse of the error function.").With(UnarySlots).Pir();
SCULL_PURE_OP(digamma, "The derivative of lgamma.").With(UnarySlots).Pir();
SCULL_PURE_OP(lgamma, "log |gamma(X)|.").With(UnarySlots).Pir().Pir({.name = "gammaln"});

SCULL_PURE_OP(round, "Rounds halves away from zero as Paddle 2 does, or else to even.")
    .With(UnarySlots).Stepwise()
    .Attr<int>("decimals", 0)
    .Attr<bool>("to_even", false)
    .Pir({.adjust = [](OpDesc& op) { op.attrs["to_even"] = true; }})
    .Pir({.name = "rint", .adjust = [](OpDesc& op) { op.attrs["to_even"] = true; }});

SCULL_PURE_OP(pow, "X to the power of factor.")
    .With(UnarySlots)
    .Attr<float>("factor", 1).OrInput("FactorTensor")
    .Pir({.renamed = "y=factor"});

SCULL_PURE_OP(logit, "log(X / (1 - X)), with X limited to [eps, 1 - eps] unless eps is 0.")
    .With(UnarySlots)
    .Attr<float>("eps", 1e-6F)
    .Pir();

SCULL_PURE_OP(clip, "Limits X to [min, max].")
    .With(UnarySlots)
    .Attr<float>("min").OrInput("Min")
    .Attr<float>("max").OrInput("Max")
    .Shape(ClipRule)
    .Pir({.operands = "X, min, max"});

SCULL_PURE_OP(increment, "X + step.")
    .With(UnarySlots)
    .Attr<float>("step", 1)
    .Pir({.renamed = "value=step"});
// clang-format on

}  // namespace scull
