#include "ops/sequence/sequence.h"

#include <cmath>

#include "kernels/common/sequence/offsets.h"

namespace scull {
namespace {

template <typename T, typename Context>
void SequencePool(const Context& ctx, const DenseTensor& x, std::string_view type, float pad_value,
                  DenseTensor* out) {
  const DenseTensor lod = OffsetsOf(ctx, x);
  const int64_t* offsets = lod.data<int64_t>();
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const int64_t width = RowSize(x);
  const bool is_first = type == "FIRST", is_last = type == "LAST", is_max = type == "MAX";
  const bool is_average = type == "AVERAGE", is_sqrt = type == "SQRT";
  const auto pool = [=] SCULL_DEVICE(int64_t i) {
    const int64_t begin = offsets[i / width], length = offsets[i / width + 1] - begin;
    if (length == 0) {
      output[i] = pad_value;
      return;
    }
    const T* column = input + begin * width + i % width;
    T result = column[is_last ? (length - 1) * width : 0];
    for (int64_t row = 1; row < length && !is_first && !is_last; ++row) {
      const T value = column[row * width];
      result = !is_max ? result + value : value > result ? value : result;
    }
    const T count = static_cast<T>(length);
    output[i] = is_average ? result / count : is_sqrt ? result / std::sqrt(count) : result;
  };
  ctx.Launch(out->numel(), pool, 1.0 + static_cast<double>(x.numel()) / out->numel());
}

template <typename T, typename Context>
void SequenceSoftmax(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  const DenseTensor lod = OffsetsOf(ctx, x);
  const int64_t* offsets = lod.data<int64_t>();
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  ctx.Launch(lod.numel() - 1, [=] SCULL_DEVICE(int64_t sequence) {
    const int64_t begin = offsets[sequence], end = offsets[sequence + 1];
    T largest = -INFINITY, sum = 0;
    for (int64_t i = begin; i < end; ++i) largest = input[i] > largest ? input[i] : largest;
    for (int64_t i = begin; i < end; ++i) sum += output[i] = std::exp(input[i] - largest);
    for (int64_t i = begin; i < end; ++i) output[i] /= sum;
  });
}

template <typename T, typename Context>
void SequenceConv(const Context& ctx, const DenseTensor& x, const DenseTensor& filter, int length,
                  int start, DenseTensor* out) {
  const DenseTensor lod = OffsetsOf(ctx, x);
  const int64_t* offsets = lod.data<int64_t>();
  const T* input = x.data<T>();
  const T* weights = filter.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const int64_t count = lod.numel() - 1, width = x.dims()[1], columns = filter.dims()[1];
  const int64_t depth = length * width;
  const auto convolve = [=] SCULL_DEVICE(int64_t row) {
    const int64_t* bounds = offsets + SequenceOf(row, offsets, count);
    T* sums = output + row * columns;
    for (int64_t n = 0; n < columns; ++n) sums[n] = 0;
    for (int64_t k = 0; k < depth; ++k) {
      const int64_t source = row + start + k / width;
      if (source < bounds[0] || source >= bounds[1]) continue;
      const T value = input[source * width + k % width];
      for (int64_t n = 0; n < columns; ++n) sums[n] += value * weights[k * columns + n];
    }
  };
  ctx.Launch(x.dims()[0], convolve, static_cast<double>(filter.numel()));
}

template <typename T, typename Context>
void Im2Sequence(const Context& ctx, const DenseTensor& x, Ints kernels, Ints strides,
                 Ints paddings, DenseTensor* out) {
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const DDim image = x.dims(), patch = {image[1], kernels[0], kernels[1]};
  const DDim stride(strides), pad(paddings);
  const int64_t across = (image[3] + pad[1] + pad[3] - patch[2]) / stride[1] + 1;
  const int64_t patches = out->dims()[0] / image[0], width = out->dims()[1];
  ctx.Launch(out->numel(), [=] SCULL_DEVICE(int64_t i) {
    const int64_t n = i / width / patches, at = i / width % patches, tap = i % width;
    const int64_t plane = n * image[1] + tap / (patch[1] * patch[2]);
    const int64_t row = at / across * stride[0] - pad[0] + tap / patch[2] % patch[1];
    const int64_t column = at % across * stride[1] - pad[1] + tap % patch[2];
    const bool is_inside = row >= 0 && row < image[2] && column >= 0 && column < image[3];
    output[i] = is_inside ? input[(plane * image[2] + row) * image[3] + column] : 0;
  });
}

}  // namespace

SCULL_COMMON_KERNEL(sequence_pool, SequencePool, float);
SCULL_COMMON_KERNEL(sequence_softmax, SequenceSoftmax, float);
SCULL_COMMON_KERNEL(sequence_conv, SequenceConv, float);
SCULL_COMMON_KERNEL(im2sequence, Im2Sequence, float);

}  // namespace scull
