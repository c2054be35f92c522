#pragma once

// Moves matrices between tensors and the solvers, which work in double precision.

#include "framework/core/function_ref.h"
#include "kernels/common/complex.h"
#include "kernels/common/place.h"
#include "kernels/cpu/numeric/matrix.h"
#include "ops/linalg/matrices.h"

namespace scull {

// What the solvers hold a T as.
template <typename T>
using WideOf = std::conditional_t<kIsComplex<T>, WideComplex, double>;

// Calls `solve(i)` for each i < count, sharing out work that is cubic in this shape.
void ForEachMatrix(const CPUContext& ctx, int64_t count, const MatrixShape& shape,
                   FunctionRef<void(int64_t)> solve);

// Read and write the index-th run of that length in an allocated tensor of reals, or of complex
// numbers, each of which counts as two parts.
void ReadParts(const DenseTensor& x, int64_t index, std::span<double> parts);
void WriteParts(std::span<const double> parts, int64_t index, DenseTensor* out);

template <typename S>
Matrix<S> ReadMatrix(const DenseTensor& x, int64_t index, int64_t rows, int64_t columns) {
  Matrix<S> matrix(rows, columns);
  const size_t parts = matrix.entries.size() * (sizeof(S) / sizeof(double));
  ReadParts(x, index, {reinterpret_cast<double*>(matrix.entries.data()), parts});
  return matrix;
}

template <typename S>
Matrix<S> ReadMatrix(const DenseTensor& x, int64_t index) {
  return ReadMatrix<S>(x, index, x.dims().at(-2), x.dims().at(-1));
}

template <typename S>
void WriteEntries(const std::vector<S>& entries, int64_t index, DenseTensor* out) {
  const size_t parts = entries.size() * (sizeof(S) / sizeof(double));
  WriteParts({reinterpret_cast<const double*>(entries.data()), parts}, index, out);
}

// The index-th list of pivots, which must each name one of `rows` rows, counting from 1.
std::span<const int32_t> ReadPivots(const DenseTensor& pivots, int64_t index, int64_t rows);

}  // namespace scull

#define SCULL_MATRIX_KERNEL(op, function) \
  SCULL_REGISTER_KERNEL(op, CPU, ALL_LAYOUT, function, SCULL_REALS, SCULL_COMPLEXES)
