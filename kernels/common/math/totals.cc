#include "kernels/common/math/reducers.h"

namespace scull::math {
namespace {

template <typename T, typename Context>
void ReduceAs(const Context& ctx, const DenseTensor& x, const DenseTensor& target,
              DenseTensor* out) {
  DDim reduced = target.dims();
  while (reduced.size() < x.rank()) reduced.insert(0, 1);
  AddUp(ctx, x, ReduceWalk(x.dims(), reduced), out);
}

template <typename T, typename Context>
void IdentityLoss(const Context& ctx, const DenseTensor& x, int reduction, DenseTensor* out) {
  if (reduction == 2) return out->ShareBufferWith(x);
  const ReduceWalk all({x.numel()}, {1});
  if (reduction == 0) return AddUp(ctx, x, all, out);
  Reduce<T>(ctx, x, all, Mean<T>(), out);
}

}  // namespace

SCULL_COMMON_KERNEL(reduce_as, ReduceAs, AnyType);
SCULL_COMMON_KERNEL(identity_loss, IdentityLoss, SCULL_REALS);

}  // namespace scull::math
