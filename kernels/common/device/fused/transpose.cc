#include "ops/fused/transpose.h"
#include "kernels/common/device/floats.h"
#include "kernels/common/walk.h"
#include "ops/fused/shuffle.h"

namespace scull {
namespace {

void FusedTranspose(const PlaceContext& ctx, const DenseTensor& x, const fused::TransposeSpec& spec,
                    DenseTensor* out) {
  Walk walk(out->dims());
  walk.strides = spec.strides;
  ReadAlong(ctx, x, walk, out);
}

// The tensor, seen in the shape `dims`, with its axes in this order.
DenseTensor WithAxes(const PlaceContext& ctx, const DenseTensor& x, const DDim& dims,
                     const DDim& order) {
  const Walk walk = Permuted(dims, order);
  DenseTensor result(x.dtype(), walk.dims);
  ReadAlong(ctx, x, walk, &result);
  return result;
}

void ShuffleChannels(const PlaceContext& ctx, const DenseTensor& x, const fused::ShuffleSpec& spec,
                     DenseTensor* out) {
  if (const int64_t channels = x.dims()[3]; spec.groups > 0) {
    const DDim grouped{x.numel() / channels, spec.groups, channels / spec.groups};
    return out->ShareBufferWith(WithAxes(ctx, x, grouped, {0, 2, 1}));
  }
  const DenseTensor planar = WithAxes(ctx, x, x.dims(), {0, 3, 1, 2});
  const DenseTensor swapped = WithAxes(ctx, planar, spec.first, {0, 2, 1, 3, 4});
  out->ShareBufferWith(WithAxes(ctx, swapped, spec.last, {0, 2, 3, 1}));
}

}  // namespace

SCULL_FLOATS_KERNEL(_transpose, FusedTranspose);
SCULL_FLOATS_KERNEL(_shuffle, ShuffleChannels);

}  // namespace scull
