// Matrix products on a device.

#include "kernels/common/gemm.h"

#include <climits>

#include "kernels/common/complex.h"
#include "kernels/common/device/library.h"
#include "kernels/common/gemm_element.h"

namespace scull {
namespace {

template <typename T>
bool SuitsBlas(const BatchedProduct<T>& product) {
  const int64_t sizes[] = {product.batch,   product.rows,         product.depth,
                           product.columns, product.a.row_stride, product.b.row_stride};
  for (const int64_t size : sizes) {
    if (size < 1 || size > INT_MAX) return false;
  }
  return product.alpha != 0;  // BLAS would then not read the matrices, and miss their NaNs
}

// A matrix that is stored by rows is its own transpose stored by columns, so C' = B' A'.
template <typename T>
Gemm<T> ForBlas(const BatchedProduct<T>& product) {
  const auto operand = [](const MatrixBatch<T>& matrix) -> typename Gemm<T>::Operand {
    return {matrix.data, matrix.transposed, static_cast<int>(matrix.row_stride),
            matrix.batch_stride};
  };
  return {static_cast<int>(product.columns),
          static_cast<int>(product.rows),
          static_cast<int>(product.depth),
          product.alpha,
          operand(product.b),
          operand(product.a),
          product.c,
          static_cast<int>(product.batch)};
}

}  // namespace

template <typename T>
void BatchedGemm(const PlaceContext& ctx, const BatchedProduct<T>& product) {
  if constexpr (std::is_floating_point_v<T>) {
    if (SuitsBlas(product)) return RunGemm(ctx, ForBlas(product));
  }
  ctx.Launch(product.batch * product.rows * product.columns, GemmElement<T>{product});
}

template void BatchedGemm(const PlaceContext&, const BatchedProduct<float>&);
template void BatchedGemm(const PlaceContext&, const BatchedProduct<double>&);
template void BatchedGemm(const PlaceContext&, const BatchedProduct<int32_t>&);
template void BatchedGemm(const PlaceContext&, const BatchedProduct<int64_t>&);
template void BatchedGemm(const PlaceContext&, const BatchedProduct<complex64>&);
template void BatchedGemm(const PlaceContext&, const BatchedProduct<complex128>&);

}  // namespace scull
