#pragma once

#include "kernels/common/strided.h"
#include "ops/fused/attention.h"

namespace scull {

// The two small outputs are for shape arithmetic, and so are on the host.
template <typename T, typename Context>
void Unrepeated(const Context& ctx, const DenseTensor& x, const fused::UnrepeatedSpec& spec,
                DenseTensor* out, DenseTensor* repeats, DenseTensor* full_shape) {
  *repeats->mutable_data<int64_t>() = spec.repeats;
  std::ranges::copy(spec.full, full_shape->mutable_data<int64_t>());
  if (out->numel() == x.numel()) return out->ShareBufferWith(x);
  ctx.Alloc(out);
  if (out->numel() == 0) return;
  const Walk& walk = spec.walk;
  CopyStrided(ctx, walk.space, x, {0, walk.strides}, out, {0, walk.space.Strides()});
}

}  // namespace scull
