#pragma once

// What the declarations of the ops on matrices have in common.

#include <algorithm>

#include "framework/registry/op_builder.h"
#include "ops/math/complex.h"

namespace scull {

// A tensor seen as a batch of matrices.
struct MatrixShape {
  explicit MatrixShape(const DDim& dims);
  MatrixShape(const ExecutionContext& context, const char* slot);

  int64_t count() const { return batch.Product(); }
  int64_t diagonal() const { return std::min(rows, columns); }
  // The shapes of one vector, and of one matrix, for each of these matrices.
  DDim Each(int64_t length) const;
  DDim Each(int64_t height, int64_t width) const;

  DDim batch;
  int64_t rows, columns;
};

// Throws unless the matrices are square.
MatrixShape SquareMatrices(const ExecutionContext& context, const char* slot);

// Out has the shape of the square matrices X.
void SameSquares(InferShapeContext& context);

// Throws unless the two inputs have one dtype.
void CheckSameTypes(const ExecutionContext& context, const char* slot, const char* other);

// Throws unless the input holds int32 of this shape.
void CheckPivots(const ExecutionContext& context, const char* slot, const DDim& dims);

// The dtype of singular values and the like, which are real for a complex X too.
DataType RealTypeFor(const ExecutionContext& context);

}  // namespace scull
