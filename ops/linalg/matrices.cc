#include "ops/linalg/matrices.h"

namespace scull {
namespace {

const DDim& DimsOfMatrices(const ExecutionContext& context, const char* slot) {
  const DDim& dims = context.GetInputDim(slot);
  SCULL_ENFORCE_GE(dims.size(), 2, "rank of ", slot);
  return dims;
}

}  // namespace

MatrixShape::MatrixShape(const DDim& dims)
    : batch(dims.Slice(0, dims.size() - 2)), rows(dims.at(-2)), columns(dims.at(-1)) {}

MatrixShape::MatrixShape(const ExecutionContext& context, const char* slot)
    : MatrixShape(DimsOfMatrices(context, slot)) {}

DDim MatrixShape::Each(int64_t length) const {
  DDim dims = batch;
  dims.push_back(length);
  return dims;
}

DDim MatrixShape::Each(int64_t height, int64_t width) const {
  DDim dims = Each(height);
  dims.push_back(width);
  return dims;
}

MatrixShape SquareMatrices(const ExecutionContext& context, const char* slot) {
  const MatrixShape shape(context, slot);
  SCULL_ENFORCE_EQ(shape.columns, shape.rows, "columns of a square matrix");
  return shape;
}

void SameSquares(InferShapeContext& context) {
  SquareMatrices(context, "X");
  context.SetOutputDim("Out", context.GetInputDim("X"));
}

void CheckSameTypes(const ExecutionContext& context, const char* slot, const char* other) {
  SCULL_ENFORCE_EQ(context.InputTensor(other).dtype(), context.InputTensor(slot).dtype(),
                   "dtype of ", other);
}

void CheckPivots(const ExecutionContext& context, const char* slot, const DDim& dims) {
  SCULL_ENFORCE_EQ(context.InputTensor(slot).dtype(), DataType::kInt32, "dtype of the pivots");
  SCULL_ENFORCE_EQ(context.GetInputDim(slot), dims, "shape of the pivots");
}

DataType RealTypeFor(const ExecutionContext& context) {
  return PartTypeOf(context.InputTensor("X").dtype());
}

}  // namespace scull
