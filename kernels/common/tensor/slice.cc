#include "ops/tensor/slice.h"
#include "kernels/common/walk.h"

namespace scull {
namespace {

template <typename T, typename Context>
void SetValue(const Context& ctx, const DenseTensor& input, const DenseTensor* value,
              const SetValueSpec& spec, DenseTensor* out) {
  StartFrom(ctx, input, out);
  if (spec.space.Product() == 0) return;
  DenseTensor listed(input.dtype(), spec.value_dims);
  if (!value) ctx.CopyFromHost(ctx.Alloc(&listed), spec.listed.data(), spec.listed.size());
  CopyStrided(ctx, spec.space, value ? *value : listed,
              {0, BroadcastStrides(spec.value_dims, spec.space)}, out, {spec.first, spec.strides});
}

}  // namespace

SCULL_COMMON_KERNEL(slice, Along<SliceWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(strided_slice, Along<StridedSliceWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(crop_tensor, Along<CropWalk>::ReadLike, AnyType);
SCULL_COMMON_KERNEL(set_value, SetValue, AnyType);

}  // namespace scull
