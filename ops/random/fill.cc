// Ops that fill a tensor from one distribution. Like all random ops they are not pure, so no pass
// folds one or moves it out of a loop.

#include "ops/random/fill.h"

#include "ops/rules.h"
#include "ops/tensor/creation.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

// These ops' slots are spelled in small letters.
void UpgradeGaussianInPlace(OpDesc& op) {
  MoveSlot(op.inputs, "x", "X");
  MoveSlot(op.outputs, "out", "Out");
}

// Paddle 2 has no bounds, and cuts at two deviations.
void UpgradeTruncated(OpDesc& op) {
  const float mean = op.attrs.contains("mean") ? op.Attr<float>("mean") : 0;
  const float deviation = op.attrs.contains("std") ? op.Attr<float>("std") : 1;
  op.attrs.emplace("a", mean - 2 * deviation);
  op.attrs.emplace("b", mean + 2 * deviation);
}

// clang-format off
void OfGivenShape(OpBuilder& op) {
  op.Attr<LongList>("shape", {}).OrInput("ShapeTensor").OrInput("ShapeTensorList")
    .Output("Out").RankOf("shape")
    .KernelTypeFrom("dtype")
    .Shape(ShapeFromAttr);
}

void InPlaceOfX(OpBuilder& op) {
  op.Input("X").ShapeOnly()
    .Output("Out").RankOf("X")
    .Shape(SameAsX);
}

void UniformAttrs(OpBuilder& op) {
  op.Attr<float>("min", -1)
    .Attr<float>("max", 1)
    .Attr<int>("seed", 0);
}

void DiagonalAttrs(OpBuilder& op) {
  op.Attr<int>("diag_num", 0).AtLeast(0)
    .Attr<int>("diag_step", 0).AtLeast(0)
    .Attr<float>("diag_val", 1);
}

void GaussianAttrs(OpBuilder& op) {
  op.Attr<float>("mean", 0)
    .Attr<float>("std", 1)
    .Attr<int>("seed", 0);
}
// clang-format on

}  // namespace

UniformSpec::UniformSpec(const ExecutionContext& context)
    : SeedSpec(context), min(context.Attr<float>("min")), max(context.Attr<float>("max")) {}

UniformWithDiagonalSpec::UniformWithDiagonalSpec(const ExecutionContext& context)
    : UniformSpec(context),
      count(context.Attr<int>("diag_num")),
      stride(context.Attr<int64_t>("diag_step") + 1),
      value(context.Attr<float>("diag_val")) {
  // Paddle's kernel for this one op does not extend a negative seed's sign.
  if (context.op().Type() == "uniform_random_batch_size_like") seed = static_cast<uint32_t>(seed);
  const OutputList outputs = context.Outputs("Out");
  SCULL_ENFORCE_LT((count - 1) * stride, outputs[0].numel(), "position of the diagonal's end");
}

GaussianSpec::GaussianSpec(const ExecutionContext& context)
    : SeedSpec(context), mean(context.Attr<float>("mean")), deviation(context.Attr<float>("std")) {}

TruncatedGaussianSpec::TruncatedGaussianSpec(const ExecutionContext& context)
    : GaussianSpec(context), min(context.Attr<float>("a")), max(context.Attr<float>("b")) {
  SCULL_ENFORCE(min <= max, "the lower bound ", min, " exceeds the upper bound ", max);
}

ExponentialSpec::ExponentialSpec(const ExecutionContext& context)
    : SeedSpec(context), rate(context.Attr<float>("lambda")) {}

RandomIntegerSpec::RandomIntegerSpec(const ExecutionContext& context)
    : SeedSpec(context), low(context.Attr<int64_t>("low")), high(context.Attr<int64_t>("high")) {
  SCULL_ENFORCE_LT(low, high, "'low'");
}

// clang-format off
SCULL_OP(uniform_random, "Random numbers, evenly spread over [min, max).")
    .With(UniformAttrs)
    .With(DiagonalAttrs)
    .Attr<DataType>("dtype", DataType::kFloat32)
    .With(OfGivenShape)
    .Pir({.name = "uniform", .operands = "shape, min, max"});

SCULL_OP(uniform_random_batch_size_like, "uniform_random, with one size taken from Input.")
    .With(UniformAttrs)
    .With(DiagonalAttrs)
    .With(OfBatchSize)
    .Pir();

SCULL_OP(uniform_random_inplace, "uniform_random, with the shape and dtype of X.")
    .With(UniformAttrs)
    .With(InPlaceOfX)
    .Pir({.name = "uniform_inplace"});

SCULL_OP(gaussian_random, "Random numbers from a normal distribution.")
    .With(GaussianAttrs)
    .Attr<DataType>("dtype", DataType::kFloat32)
    .With(OfGivenShape)
    .Pir({.name = "gaussian", .operands = "shape"});

SCULL_OP(gaussian_random_batch_size_like, "gaussian_random, with one size taken from Input.")
    .With(GaussianAttrs)
    .With(OfBatchSize);

SCULL_OP(gaussian_inplace, "gaussian_random, with the shape and dtype of X.")
    .With(GaussianAttrs)
    .With(InPlaceOfX)
    .Upgrade(UpgradeGaussianInPlace)
    .Pir();

SCULL_OP(truncated_gaussian_random, "gaussian_random within [a, b], or else two deviations.")
    .With(GaussianAttrs)
    .Attr<float>("a")
    .Attr<float>("b")
    .Attr<IntList>("shape")
    .Attr<DataType>("dtype", DataType::kFloat32)
    .Output("Out").RankOf("shape")
    .KernelTypeFrom("dtype")
    .Shape(ShapeFromAttr)
    .Upgrade(UpgradeTruncated)
    .Pir();

SCULL_OP(exponential, "Random waiting times at the rate lambda, with the shape and dtype of X.")
    .Attr<float>("lambda", 1).GreaterThan(0)
    .With(InPlaceOfX)
    .Pir({.renamed = "lam=lambda"});

SCULL_OP(randint, "Random integers in [low, high).")
    .Attr<int>("low", 0)
    .Attr<int>("high")
    .Attr<int>("seed", 0)
    .Attr<DataType>("dtype", DataType::kInt64)
    .With(OfGivenShape)
    .Pir({.operands = "shape"});

SCULL_OP(random, "randint, with the shape and dtype of X.")
    .Attr<int64_t>("low", 0)
    .Attr<int64_t>("high")
    .With(InPlaceOfX)
    .Pir({.renamed = "from=low, to=high"});
// clang-format on

}  // namespace scull
