#include <cmath>

#include "kernels/common/place.h"

namespace scull {
namespace {

template <typename T, typename Context>
void DataNorm(const Context& ctx, const DenseTensor& x, const DenseTensor& batch_size,
              const DenseTensor& batch_sum, const DenseTensor& batch_square_sum,
              const DenseTensor* scale_w, const DenseTensor* bias, int slot_dim, bool is_affine,
              DenseTensor* y, DenseTensor* means_out, DenseTensor* scales_out) {
  const int64_t width = x.dims()[1];
  const T* counts = batch_size.data<T>();
  const T* sums = batch_sum.data<T>();
  const T* squares = batch_square_sum.data<T>();
  T* means = ctx.template Alloc<T>(means_out);
  T* scales = ctx.template Alloc<T>(scales_out);
  ctx.Launch(width, [=] SCULL_DEVICE(int64_t c) {
    means[c] = sums[c] / counts[c];
    scales[c] = std::sqrt(counts[c] / squares[c]);
  });

  const T* input = x.data<T>();
  const T* gains = is_affine ? scale_w->data<T>() : nullptr;
  const T* shifts = is_affine ? bias->data<T>() : nullptr;
  T* output = ctx.template Alloc<T>(y);
  ctx.Launch(x.numel(), [=] SCULL_DEVICE(int64_t i) {
    const int64_t c = i % width;
    const bool was_never_shown = slot_dim > 0 && std::abs(input[i - c % slot_dim]) < 1e-7F;
    const T normal = (input[i] - means[c]) * scales[c];
    output[i] = was_never_shown ? 0 : gains ? normal * gains[c] + shifts[c] : normal;
  });
}

template <typename T, typename Context>
void Cvm(const Context& ctx, const DenseTensor& x, const DenseTensor*, bool use_cvm,
         DenseTensor* y) {
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(y);
  const int64_t width = x.dims()[1], kept = y->dims()[1];
  ctx.Launch(y->numel(), [=] SCULL_DEVICE(int64_t i) {
    const T* row = input + i / kept * width;
    const int64_t c = i % kept + (use_cvm ? 0 : 2);
    output[i] = c >= 2 ? row[c] : std::log(row[c] + 1) - (c == 1 ? std::log(row[0] + 1) : 0);
  });
}

}  // namespace

SCULL_COMMON_KERNEL(data_norm, DataNorm, SCULL_REALS);
SCULL_COMMON_KERNEL(cvm, Cvm, SCULL_REALS);

}  // namespace scull
