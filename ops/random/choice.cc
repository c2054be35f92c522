// Ops that choose indices at random.

#include "ops/random/choice.h"

#include "framework/registry/op_builder.h"

namespace scull {
namespace {

void MultinomialShape(InferShapeContext& context) {
  DDim dims = context.GetInputDim("X");
  SCULL_ENFORCE(dims.size() == 1 || dims.size() == 2, "X must have one or two axes");
  const auto samples = context.Attr<int64_t>("num_samples");
  SCULL_ENFORCE_GE(dims.at(-1), context.Attr<bool>("replacement") ? 1 : samples,
                   "number of categories");
  dims[dims.size() - 1] = samples;
  context.SetOutputDim("Out", dims, DataType::kInt64);
}

void SamplingIdShape(InferShapeContext& context) {
  const DDim& dims = context.GetInputDim("X");
  SCULL_ENFORCE_EQ(dims.size(), 2, "rank of X");
  SCULL_ENFORCE_GE(dims[1], 1, "number of categories");
  context.SetOutputDim("Out", DDim::Filled(1, dims[0]), DataType::kInt64);
}

void PermutationShape(InferShapeContext& context) {
  context.SetOutputDim("Out", DDim::Filled(1, context.Attr<int64_t>("n")));
}

void ClassSampleShape(InferShapeContext& context) {
  SCULL_ENFORCE_EQ(context.GetInputDim("Label").size(), 1, "rank of Label");
  context.SetOutputDim("RemappedLabel", context.GetInputDim("Label"));
  context.SetOutputDim("SampledLocalClassCenter", {-1});
}

}  // namespace

MultinomialSpec::MultinomialSpec(const ExecutionContext& context)
    : SeedSpec(context),
      samples(context.Attr<int64_t>("num_samples")),
      puts_back(context.Attr<bool>("replacement")) {}

ClassSampleSpec::ClassSampleSpec(const ExecutionContext& context)
    : SeedSpec(context),
      classes(context.Attr<int64_t>("num_classes")),
      samples(context.Attr<int64_t>("num_samples")) {
  SCULL_ENFORCE_LE(samples, classes, "'num_samples'");
  if (!context.Attr<bool>("fix_seed")) seed = 0;
}

// clang-format off
SCULL_OP(multinomial, "Random indices into each row of X, as likely as their weights there.")
    .Input("X")
    .Attr<int>("num_samples", 1).GreaterThan(0)
    .Attr<bool>("replacement", false)
    .Output("Out").OfType(DataType::kInt64).RankOf("X")
    .Shape(MultinomialShape)
    .Pir({.operands = "X, num_samples"});

SCULL_OP(sampling_id, "Where each row's running sum first exceeds a random number in [min, max).")
    .Input("X")
    .Attr<float>("min", 0)
    .Attr<float>("max", 1)
    .Attr<int>("seed", 0)
    .Output("Out").OfType(DataType::kInt64).OfRank(1)
    .Shape(SamplingIdShape);

SCULL_OP(randperm, "The numbers below n, in a random order.")
    .Attr<int>("n").AtLeast(0)
    .Attr<int>("seed", 0)
    .Attr<DataType>("dtype", DataType::kInt64)
    .Output("Out").OfRank(1)
    .KernelTypeFrom("dtype")
    .Shape(PermutationShape)
    .Pir();

SCULL_OP(class_center_sample, "The classes in Label, then random others up to num_samples, and Label as indices into those.")
    .Input("Label").OnHost()
    .Attr<int>("num_classes").GreaterThan(0)
    .Attr<int>("num_samples").GreaterThan(0)
    .Attr<bool>("fix_seed", false)
    .Attr<int>("seed", 0)
    .Only("nranks", 1)
    .Output("RemappedLabel").OfRank(1)
    .Output("SampledLocalClassCenter").OfRank(1)
    .Shape(ClassSampleShape)
    .Pir();
// clang-format on

}  // namespace scull
