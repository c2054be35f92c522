#include "kernels/common/strided.h"

namespace scull {
namespace {

template <typename T, typename Context>
void FusedTranspose(const Context& ctx, const DenseTensor& x, Ints order, DenseTensor* out) {
  const DDim strides = x.dims().Strides();
  Window from;
  for (const int64_t axis : order) from.strides.push_back(strides.at(axis));
  CopyStrided(ctx, out->dims(), x, from, out, {0, out->dims().Strides()});
}

}  // namespace

SCULL_COMMON_KERNEL(_transpose, FusedTranspose, float);

}  // namespace scull
