#include "ops/sequence/matching.h"

#include "kernels/common/gemm.h"

namespace scull {
namespace {

template <typename T, typename Context>
void MatchMatrix(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                 const DenseTensor& w, DenseTensor* out) {
  const int64_t channels = w.dims()[1], depth = w.dims()[2], width = channels * depth;
  DenseTensor projected(x.dtype(), {x.dims()[0], width});
  MultiplyDense<T>(ctx, {1, x.dims()[0], x.dims()[1], width}, x, w, &projected);
  const Sequences left(x, "X"), right(y, "Y"), images(*out, "Out");
  T* output = ctx.template Alloc<T>(out);
  for (int64_t i = 0; i < images.count(); ++i) {
    BatchedGemm<T>(ctx, {.batch = channels,
                         .rows = left.length(i),
                         .depth = depth,
                         .columns = right.length(i),
                         .alpha = 1,
                         .a = {projected.data<T>() + left.begin(i) * width, width, depth, false},
                         .b = {y.data<T>() + right.begin(i) * depth, depth, 0, true},
                         .c = output + images.begin(i)});
  }
}

template <typename T, typename Context>
void VarConv(const Context& ctx, const DenseTensor& x, const DenseTensor& row,
             const DenseTensor& column, const DenseTensor& w, int channels, int kernel_h,
             int kernel_w, int stride_h, int stride_w, DenseTensor* out) {
  const RaggedImages images(x, row, column);
  const Sequences results(*out, "Out");
  const T* filters = w.data<T>();
  const int64_t taps = w.dims()[1];
  T* outputs = ctx.template Alloc<T>(out);
  for (int64_t n = 0; n < results.count(); ++n) {
    const T* input = x.data<T>() + images.elements.begin(n);
    T* output = outputs + results.begin(n);
    const int64_t height = images.rows.length(n), width = images.columns.length(n);
    const int64_t down = CountCentres(height, stride_h), across = CountCentres(width, stride_w);
    const auto convolve = [=] SCULL_DEVICE(int64_t i) {
      const int64_t top = i / across % down * stride_h - kernel_h / 2;
      const int64_t left = i % across * stride_w - kernel_w / 2;
      const T* tap = filters + i / across / down * taps;
      T sum = 0;
      for (int64_t c = 0; c < channels; ++c) {
        for (int64_t v = top; v < top + kernel_h; ++v) {
          for (int64_t u = left; u < left + kernel_w; ++u, ++tap) {
            if (v < 0 || v >= height || u < 0 || u >= width) continue;
            sum += *tap * input[(c * height + v) * width + u];
          }
        }
      }
      output[i] = sum;
    };
    ctx.Launch(results.length(n), convolve, static_cast<double>(taps));
  }
}

// Each round finds the value that ranks next after the last one's, which needs no scratch memory.
template <typename T>
SCULL_DEVICE T SumOfLargest(const T* values, int64_t count, int64_t k) {
  const auto precedes = [=](int64_t a, int64_t b) {
    return values[a] > values[b] || (values[a] == values[b] && a < b);
  };
  T sum = 0;
  for (int64_t last = -1; k > 0; --k) {
    int64_t next = -1;
    for (int64_t i = 0; i < count; ++i) {
      if ((last < 0 || precedes(last, i)) && (next < 0 || precedes(i, next))) next = i;
    }
    if (next < 0) break;
    sum += values[last = next];
  }
  return sum;
}

template <typename T, typename Context>
void TopkAverage(const Context& ctx, const DenseTensor& x, const DenseTensor& row,
                 const DenseTensor& column, int channels, Ints topks, DenseTensor* out) {
  const RaggedImages images(x, row, column);
  const int64_t kinds = std::ssize(topks);
  T* outputs = ctx.template Alloc<T>(out);
  for (int64_t n = 0; n < images.elements.count(); ++n) {
    const T* input = x.data<T>() + images.elements.begin(n);
    const int64_t height = images.rows.length(n), width = images.columns.length(n);
    for (int64_t kind = 0; kind < kinds; ++kind) {
      T* output = outputs + images.rows.begin(n) * channels * kinds + kind;
      const int64_t k = topks[kind];
      const auto pool = [=] SCULL_DEVICE(int64_t i) {
        const T* values = input + (i % channels * height + i / channels) * width;
        output[i * kinds] = SumOfLargest(values, width, k) / static_cast<T>(k);
      };
      ctx.Launch(height * channels, pool, 1 + static_cast<double>(width) * static_cast<double>(k));
    }
  }
}

}  // namespace

SCULL_COMMON_KERNEL(match_matrix_tensor, MatchMatrix, float);
SCULL_COMMON_KERNEL(var_conv_2d, VarConv, float);
SCULL_COMMON_KERNEL(sequence_topk_avg_pooling, TopkAverage, float);

}  // namespace scull
