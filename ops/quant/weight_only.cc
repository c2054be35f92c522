// Matrices that are stored in 8 or 4 bits, and multiplied as reals.

#include "ops/quant/weight_only.h"

#include "framework/registry/op_builder.h"

namespace scull {
namespace {

DDim ScaleShapeOf(const ExecutionContext& context, const WeightOnlySpec& spec) {
  if (context.Attr<int>("group_size") < 0) return {spec.columns};
  return {(spec.rows + spec.group - 1) / spec.group, spec.columns};
}

void WeightQuantizeRule(InferShapeContext& context) {
  const DataType dtype = context.InputTensor("x").dtype();
  SCULL_ENFORCE(IsFloatingPoint(dtype), "x cannot be of dtype ", dtype);
  const WeightOnlySpec spec(context);
  context.SetOutputDim("out", {spec.columns * spec.bits / 8, spec.rows}, DataType::kInt8);
  context.SetOutputDim("scale", ScaleShapeOf(context, spec), dtype);
}

void WeightDequantizeRule(InferShapeContext& context) {
  const DenseTensor& scale = context.InputTensor("scale");
  SCULL_ENFORCE_EQ(context.InputTensor("x").dtype(), DataType::kInt8, "dtype of the levels");
  const WeightOnlySpec spec(context);
  SCULL_ENFORCE_EQ(scale.dims(), ScaleShapeOf(context, spec), "shape of the scales");
  const auto asked = context.Attr<DataType>("out_dtype");
  const DataType dtype = asked == DataType::kUndefined ? scale.dtype() : asked;
  SCULL_ENFORCE(IsFloatingPoint(dtype), "the result cannot be of dtype ", dtype);
  context.SetOutputDim("out", {spec.rows, spec.columns}, dtype);
}

DataType DequantizedType(const TypeContext& context) {
  const auto asked = context.op().Attr<DataType>("out_dtype");
  return asked == DataType::kUndefined ? context.Input("scale").dtype : asked;
}

// clang-format off
void WeightOnlyPacking(OpBuilder& op) {
  op.Attr<std::string>("algo", "weight_only_int8")
      .OneOf({"weight_only_int8", "weight_only_int4"}).ForRule()
      .Attr<int>("arch", 80).OneOf({70, 75, 80, 86, 89, 90}).ForRule()
      .Attr<int>("group_size", -1).OneOf({-1, 64, 128}).ForRule()
      .Pir();
}
// clang-format on

}  // namespace

WeightOnlySpec::WeightOnlySpec(const ExecutionContext& context)
    : bits(context.Attr<std::string_view>("algo").ends_with('4') ? 4 : 8),
      is_tiled(context.Attr<int>("arch") != 70) {
  const DDim& x = context.InputTensor("x").dims();
  SCULL_ENFORCE(x.size() == 2 && x[0] > 0 && x[1] > 0, "x must be a matrix, but has shape ", x);
  const bool is_packed = context.InputTensor("x").dtype() == DataType::kInt8;
  rows = is_packed ? x[1] : x[0];
  columns = is_packed ? x[0] * (8 / bits) : x[1];
  const int group_size = context.Attr<int>("group_size");
  group = group_size < 0 ? rows : group_size;
  SCULL_ENFORCE(columns % (32 / bits) == 0 && (!is_tiled || rows % 64 == 0), "a matrix of ", rows,
                " by ", columns, " is not whole tiles of ", is_tiled ? 64 : 1, " by ", 32 / bits);
}

// clang-format off
SCULL_PURE_OP(weight_quantize, "A matrix as 8-bit or 4-bit levels, packed for a GPU, and their scales.")
    .Input("x")
    .With(WeightOnlyPacking)
    .Output("out").OfType(DataType::kInt8).OfRank(2)
    .Output("scale")
    .Shape(WeightQuantizeRule);

SCULL_PURE_OP(weight_dequantize, "The matrix that weight_quantize packed.")
    .Input("x")
    .Input("scale")
    .With(WeightOnlyPacking)
    .Attr<DataType>("out_dtype", DataType::kUndefined).ForRule()
    .Output("out").OfType(DequantizedType).OfRank(2)
    .Shape(WeightDequantizeRule);
// clang-format on

}  // namespace scull
