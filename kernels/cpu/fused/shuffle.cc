#include "ops/fused/shuffle.h"

#include "kernels/common/strided.h"
#include "kernels/cpu/fused/tuned.h"
#include "kernels/cpu/simd/transpose.h"

namespace scull::tuned {
namespace {

// The tensor, seen in the shape `dims`, with its axes in this order.
DenseTensor Reordered(const CPUContext& ctx, const DenseTensor& x, const DDim& dims,
                      const DDim& order) {
  DDim sizes, strides;
  for (const int64_t axis : order) {
    sizes.push_back(dims[axis]);
    strides.push_back(dims.Strides()[axis]);
  }
  DenseTensor result(x.dtype(), sizes);
  CopyStrided(ctx, sizes, x, {0, strides}, &result, {0, sizes.Strides()});
  return result;
}

template <typename T, typename Context>
void Shuffle(const Context& ctx, const DenseTensor& x, const fused::ShuffleSpec& spec,
             DenseTensor* out) {
  if (spec.groups == 0) {
    const DenseTensor planar = Reordered(ctx, x, x.dims(), {0, 3, 1, 2});
    const DenseTensor swapped = Reordered(ctx, planar, spec.first, {0, 2, 1, 3, 4});
    return out->ShareBufferWith(Reordered(ctx, swapped, spec.last, {0, 2, 3, 1}));
  }
  const int64_t channels = x.dims()[3], groups = spec.groups, size = channels / groups;
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const auto shuffle = [=](int64_t pixel) {
    const T* __restrict from = input + pixel * channels;
    T* __restrict to = output + pixel * channels;
    if (groups != 2) return simd::Transpose(from, groups, size, size, to, groups);
    for (int64_t i = 0; i < size; ++i) {
      to[2 * i] = from[i];
      to[2 * i + 1] = from[size + i];
    }
  };
  ctx.Launch(x.numel() / channels, shuffle, kNanosPerElement * static_cast<double>(channels));
}

}  // namespace

SCULL_TUNED_KERNEL(_shuffle, Shuffle);

}  // namespace scull::tuned
