// Matrix products on a device.

#include "kernels/common/gemm.h"

#include <climits>

#include "kernels/common/complex.h"
#include "kernels/common/device/library.h"
#include "kernels/common/device/product.h"
#include "kernels/common/gemm_element.h"

namespace scull {
namespace {

bool SuitsBlas(const auto& product) {
  const int64_t sizes[] = {product.batch,   product.rows,         product.depth,
                           product.columns, product.a.row_stride, product.b.row_stride};
  for (const int64_t size : sizes) {
    if (size < 1 || size > INT_MAX) return false;
  }
  return product.alpha != 0;  // BLAS would then not read the matrices, and miss their NaNs
}

// A matrix that is stored by rows is its own transpose stored by columns, so C' = B' A'.
Gemm ForBlas(const auto& product, DataType dtype, const void* a, const void* b, void* c) {
  const auto operand = [](const auto& matrix, const void* data) -> Gemm::Operand {
    return {data, matrix.transposed, static_cast<int>(matrix.row_stride), matrix.batch_stride};
  };
  return {dtype,
          dtype,
          static_cast<int>(product.columns),
          static_cast<int>(product.rows),
          static_cast<int>(product.depth),
          static_cast<int>(product.batch),
          product.alpha,
          operand(product.b, b),
          operand(product.a, a),
          c};
}

struct FloatProductElement {
  SCULL_DEVICE static float At(const FloatProduct::Matrices& m, int64_t matrix, int64_t row,
                               int64_t column) {
    const int64_t within = m.transposed ? column * m.row_stride + row : row * m.row_stride + column;
    return m.data[matrix * m.batch_stride + within];
  }

  SCULL_DEVICE void operator()(int64_t i) const {
    const int64_t column = i % p.columns, row = i / p.columns % p.rows;
    const int64_t matrix = i / p.columns / p.rows;
    float sum = 0;
    for (int64_t k = 0; k < p.depth; ++k)
      sum += At(p.a, matrix, row, k) * At(p.b, matrix, k, column);
    p.c.Store<1>(i, epilogue.Apply<1>({p.alpha * sum}, i, column));
  }

  FloatProduct p;
  Epilogue epilogue;
};

}  // namespace

template <typename T>
void BatchedGemm(const PlaceContext& ctx, const BatchedProduct<T>& p) {
  if constexpr (std::is_floating_point_v<T>) {
    if (SuitsBlas(p) && RunInLibrary(ctx, ForBlas(p, kDataTypeOf<T>, p.a.data, p.b.data, p.c))) {
      return;
    }
  }
  ctx.Launch(p.batch * p.rows * p.columns, GemmElement<T>{p});
}

template void BatchedGemm(const PlaceContext&, const BatchedProduct<float>&);
template void BatchedGemm(const PlaceContext&, const BatchedProduct<double>&);
template void BatchedGemm(const PlaceContext&, const BatchedProduct<int32_t>&);
template void BatchedGemm(const PlaceContext&, const BatchedProduct<int64_t>&);
template void BatchedGemm(const PlaceContext&, const BatchedProduct<complex64>&);
template void BatchedGemm(const PlaceContext&, const BatchedProduct<complex128>&);

void Multiply(const PlaceContext& ctx, const FloatProduct& p, const Epilogue& epilogue) {
  const int64_t count = p.batch * p.rows * p.columns;
  if (SuitsBlas(p)) {
    Gemm gemm = ForBlas(p, p.a.data.dtype(), p.a.data.data(), p.b.data.data(), p.c.data());
    gemm.result_dtype = p.c.dtype();
    if (RunInLibrary(ctx, gemm)) return ApplyEpilogue(ctx, epilogue, p.c, count, p.columns, p.c);
  }
  ctx.Launch(count, FloatProductElement{p, epilogue});
}

}  // namespace scull
