// Ops that count elements, or add up their weights, by value.

#include "ops/rules.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

const DenseTensor* CheckedWeights(const ExecutionContext& context, const char* slot) {
  const auto* weights = context.Input<DenseTensor>(slot);
  if (weights) SCULL_ENFORCE_EQ(weights->dims(), context.GetInputDim("X"), "shape of ", slot);
  return weights;
}

DataType SumOfWeights(DataType weights) {
  return weights == DataType::kFloat32 || weights == DataType::kUndefined ? weights
                                                                          : DataType::kFloat64;
}

DataType BincountType(const TypeContext& context) {
  if (context.op().Inputs("Weights").empty()) return DataType::kInt64;
  return SumOfWeights(context.Input("Weights").dtype);
}

DataType HistogramType(const TypeContext& context) {
  if (!context.op().Inputs("Weight").empty()) return DataType::kFloat32;
  return ChooseByFlag(context, "density", DataType::kFloat32, DataType::kInt64);
}

void BincountShape(InferShapeContext& context) {
  SCULL_ENFORCE_EQ(IndexInput(context, "X").rank(), 1, "rank of X");
  const DenseTensor* weights = CheckedWeights(context, "Weights");
  context.SetOutputDim("Out", {-1}, weights ? SumOfWeights(weights->dtype()) : DataType::kInt64);
  context.SetOutputLoD("Out", {});
}

void HistogramShape(InferShapeContext& context) {
  const bool is_real = CheckedWeights(context, "Weight") || context.Attr<bool>("density");
  context.SetOutputDim("Out", {context.Attr<int64_t>("bins")},
                       is_real ? DataType::kFloat32 : DataType::kInt64);
  context.SetOutputLoD("Out", {});
}

}  // namespace

// clang-format off
SCULL_PURE_OP(bincount, "How often each of 0, 1, 2... occurs in X, or the sum of its Weights.")
    .Input("X")
    .Input("Weights").Optional()
    .Attr<int>("minlength", 0).AtLeast(0)
    .Output("Out").OfType(BincountType).OfRank(1)
    .Shape(BincountShape)
    .Pir({.operands = "X, Weights, minlength"});

SCULL_PURE_OP(histogram, "Counts X in equal bins from min to max or, if they are equal, over all X.")
    .Input("X")
    .Input("Weight").Optional()
    .Attr<int64_t>("bins", 100).AtLeast(1).ForRule()
    .Attr<float>("min", 0)
    .Attr<float>("max", 0)
    .Attr<bool>("density", false)
    .Output("Out").OfType(HistogramType).OfRank(1)
    .Shape(HistogramShape).Stepwise()
    .Pir();
// clang-format on

}  // namespace scull
