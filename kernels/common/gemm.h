#pragma once

#include "kernels/common/strided.h"

namespace scull {

// Row-major matrices, evenly spaced in memory.
template <typename T>
struct MatrixBatch {
  const T* data;
  int64_t row_stride;    // from one stored row to the next
  int64_t batch_stride;  // 0 if all products share one matrix
  bool transposed;
};

// C[i] = alpha * A[i] * B[i] for each i < batch, where C is dense. Any size may be 0.
template <typename T>
struct BatchedProduct {
  int64_t batch, rows, depth, columns;
  T alpha;
  MatrixBatch<T> a, b;
  T* c;
};

// Every plain matrix product ends here, so this is all that a BLAS has to replace. It exists for
// float, double, int32_t, int64_t, complex64 and complex128.
template <typename T>
void BatchedGemm(const PlaceContext& ctx, const BatchedProduct<T>& product);

// Gathers an operand, read with these strides, into a dense tensor of shape `dims`.
inline DenseTensor DenseCopy(const PlaceContext& ctx, const DenseTensor& operand, const DDim& dims,
                             const DDim& strides) {
  DenseTensor dense(operand.dtype(), dims);
  ctx.Alloc(&dense);
  CopyStrided(ctx, dims, operand, {0, strides}, &dense, {0, dims.Strides()});
  return dense;
}

struct ProductSizes {
  int64_t batch, rows, depth, columns;
};

// BatchedGemm for tensors that are dense and not transposed. It allocates C.
template <typename T>
void MultiplyDense(const PlaceContext& ctx, const ProductSizes& n, const DenseTensor& a,
                   const DenseTensor& b, DenseTensor* c, T alpha = 1) {
  BatchedGemm<T>(ctx, {.batch = n.batch,
                       .rows = n.rows,
                       .depth = n.depth,
                       .columns = n.columns,
                       .alpha = alpha,
                       .a = {a.data<T>(), n.depth, n.rows * n.depth, false},
                       .b = {b.data<T>(), n.columns, n.depth * n.columns, false},
                       .c = ctx.Alloc<T>(c)});
}

}  // namespace scull
