#include "kernels/common/strided.h"

namespace scull {
namespace {

template <typename T, typename Context>
void PadLike(const Context& ctx, const DenseTensor&, const DenseTensor& y, float pad_value,
             DenseTensor* out) {
  Fill(ctx, out, pad_value);
  CopyStrided(ctx, y.dims(), y, {0, y.dims().Strides()}, out, {0, out->dims().Strides()});
}

}  // namespace

SCULL_COMMON_KERNEL(pad_constant_like, PadLike, AnyType);

}  // namespace scull
