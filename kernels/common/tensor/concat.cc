// Seen as matrices whose rows are the axes before `axis`, the parts lie side by side in the whole.

#include "kernels/common/strided.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Join(const Context& ctx, InputList parts, int axis, DenseTensor* whole) {
  const int64_t rows = whole->dims().Product(0, whole->dims().Axis(axis));
  ctx.Alloc(whole);
  Window place{0, {whole->numel() / rows, 1}};
  for (const DenseTensor& part : parts) {
    const int64_t width = part.numel() / rows;
    CopyStrided(ctx, {rows, width}, part, {0, {width, 1}}, whole, place);
    place.first += width;
  }
}

template <typename T, typename Context>
void Cut(const Context& ctx, const DenseTensor& whole, int axis, OutputList parts) {
  const int64_t rows = whole.dims().Product(0, whole.dims().Axis(axis));
  Window place{0, {whole.numel() / rows, 1}};
  for (DenseTensor& part : parts) {
    const int64_t width = part.numel() / rows;
    if (rows == 1) {
      part.ShareBufferWith(whole, place.first);
    } else {
      ctx.Alloc(&part);
      CopyStrided(ctx, {rows, width}, whole, place, &part, {0, {width, 1}});
    }
    place.first += width;
  }
}

void Stretch(const PlaceContext& ctx, const DenseTensor& x, const DDim& strides, DenseTensor* out) {
  CopyStrided(ctx, out->dims(), x, {0, strides}, out, {0, out->dims().Strides()});
}

template <typename T, typename Context>
void BroadcastTensors(const Context& ctx, InputList x, OutputList out) {
  for (size_t i = 0; i < x.size(); ++i) {
    Stretch(ctx, x[i], BroadcastStrides(x[i].dims(), out[i].dims()), &out[i]);
  }
}

template <typename T, typename Context>
void Meshgrid(const Context& ctx, InputList x, OutputList out) {
  for (int axis = 0; axis < std::ssize(x); ++axis) {
    DDim strides = DDim::Filled(std::ssize(x), 0);
    strides[axis] = 1;
    Stretch(ctx, x[axis], strides, &out[axis]);
  }
}

}  // namespace

SCULL_COMMON_KERNEL(concat, Join, AnyType);
SCULL_COMMON_KERNEL(stack, Join, AnyType);
SCULL_COMMON_KERNEL(split, Cut, AnyType);
SCULL_COMMON_KERNEL(unstack, Cut, AnyType);
SCULL_COMMON_KERNEL(broadcast_tensors, BroadcastTensors, AnyType);
SCULL_COMMON_KERNEL(meshgrid, Meshgrid, AnyType);

}  // namespace scull
