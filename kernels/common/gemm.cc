#include "kernels/common/gemm.h"

#include "kernels/common/complex.h"
#include "kernels/common/gemm_element.h"

namespace scull {
namespace {

// Adds up rows of an untransposed B, so that one core reads memory in order.
template <typename T>
struct GemmRow {
  SCULL_DEVICE void operator()(int64_t i) const {
    const int64_t row = i % p.rows, matrix = i / p.rows;
    const T* a = p.a.data + matrix * p.a.batch_stride + row * (p.a.transposed ? 1 : p.a.row_stride);
    const T* b = p.b.data + matrix * p.b.batch_stride;
    T* c = p.c + i * p.columns;
    for (int64_t j = 0; j < p.columns; ++j) c[j] = 0;
    for (int64_t k = 0; k < p.depth; ++k, b += p.b.row_stride) {
      const T factor = a[k * (p.a.transposed ? p.a.row_stride : 1)];
      for (int64_t j = 0; j < p.columns; ++j) c[j] += factor * b[j];
    }
    for (int64_t j = 0; j < p.columns; ++j) c[j] *= p.alpha;
  }
  BatchedProduct<T> p;
};

}  // namespace

template <typename T>
void BatchedGemm(const PlaceContext& ctx, const BatchedProduct<T>& product) {
  const int64_t rows = product.batch * product.rows;
  const auto depth = static_cast<double>(product.depth);
  if (kIsCpu<PlaceContext> && !product.b.transposed && product.columns > 1) {
    ctx.Launch(rows, GemmRow<T>{product}, depth * static_cast<double>(product.columns) / 4);
  } else {
    ctx.Launch(rows * product.columns, GemmElement<T>{product}, 10 + depth);
  }
}

template void BatchedGemm(const PlaceContext&, const BatchedProduct<float>&);
template void BatchedGemm(const PlaceContext&, const BatchedProduct<double>&);
template void BatchedGemm(const PlaceContext&, const BatchedProduct<int32_t>&);
template void BatchedGemm(const PlaceContext&, const BatchedProduct<int64_t>&);
template void BatchedGemm(const PlaceContext&, const BatchedProduct<complex64>&);
template void BatchedGemm(const PlaceContext&, const BatchedProduct<complex128>&);

}  // namespace scull
