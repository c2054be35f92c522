// Ops that draw each element from a distribution whose parameters are elements of their inputs.

#include "ops/random/distributions.h"

#include "ops/math/reduce.h"
#include "ops/rules.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

void BinomialShape(InferShapeContext& context) {
  const DenseTensor& count = context.InputTensor("count");
  const DenseTensor& prob = context.InputTensor("prob");
  SCULL_ENFORCE(count.dims() == prob.dims() && count.dtype() == prob.dtype(),
                "count and prob must have one shape and one dtype");
  context.SetOutputDim("out", count.dims(), DataType::kInt64);
}

void DirichletShape(InferShapeContext& context) {
  SCULL_ENFORCE_GE(context.GetInputDim("Alpha").size(), 1, "rank of Alpha");
  context.SetOutputDim("Out", context.GetInputDim("Alpha"));
}

void DrawnLikeX(OpBuilder& op) { op.Input("X").Output("Out").RankOf("X").Shape(SameAsX).Pir(); }

}  // namespace

GumbelSpec::GumbelSpec(const ExecutionContext& context)
    : SeedSpec(context),
      temperature(context.Attr<float>("temperature")),
      is_hard(context.Attr<bool>("hard")) {
  axis = AxisOf(context.GetInputDim("X"), context.Attr<int>("axis"));
}

// clang-format off
SCULL_OP(bernoulli, "1 with the probability X, and otherwise 0.").With(DrawnLikeX);
SCULL_OP(poisson, "Random counts whose mean is X.").With(DrawnLikeX);
SCULL_OP(standard_gamma, "Random numbers from gamma distributions of shape X and scale 1.")
    .With(DrawnLikeX);

SCULL_OP(binomial, "How many of `count` trials succeed, each with the probability `prob`.")
    .Input("count")
    .Input("prob")
    .Output("out").OfType(DataType::kInt64).RankOf("count")
    .Shape(BinomialShape)
    .Pir();

SCULL_OP(dirichlet, "Random shares that sum to 1 along the last axis, with concentrations Alpha.")
    .Input("Alpha")
    .Output("Out").RankOf("Alpha")
    .Shape(DirichletShape)
    .Pir();

SCULL_OP(gumbel_softmax, "The softmax of X plus Gumbel noise or, if hard, a 1 at its largest.")
    .With(DrawnLikeX)
    .Attr<float>("temperature", 1).GreaterThan(0)
    .Attr<bool>("hard", false)
    .Attr<int>("axis", -1);
// clang-format on

}  // namespace scull
