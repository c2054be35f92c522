#include "kernels/common/reduce.h"
#include "kernels/common/tensor/cast.h"

namespace scull::math {
namespace {

template <typename T>
struct SumOrMean {
  SCULL_DEVICE void operator()(T x) { sum += x; }
  SCULL_DEVICE void Merge(const SumOrMean& other) { sum += other.sum; }
  SCULL_DEVICE Accumulator<T> Result(int64_t count) const {
    return takes_mean ? sum / static_cast<Accumulator<T>>(count) : sum;
  }
  bool takes_mean = false;
  Accumulator<T> sum = 0;
};

template <typename T>
void SumAs(const PlaceContext& ctx, const DenseTensor& x, const ReduceWalk& walk,
           DenseTensor* out) {
  DenseTensor sums(kDataTypeOf<T>, out->dims());
  Reduce<T>(ctx, CastTo(ctx, x, sums.dtype()), walk, SumOrMean<T>(), &sums);
  out->ShareBufferWith(CastTo(ctx, sums, out->dtype()));
}

template <typename T, typename Context>
void ReduceAs(const Context& ctx, const DenseTensor& x, const DenseTensor& target,
              DenseTensor* out) {
  DDim reduced = target.dims();
  while (reduced.size() < x.rank()) reduced.insert(0, 1);
  const ReduceWalk walk(x.dims(), reduced);
  if (!IsFloatingPoint(x.dtype())) return SumAs<int64_t>(ctx, x, walk, out);
  if (x.dtype() == DataType::kFloat64) return SumAs<double>(ctx, x, walk, out);
  SumAs<float>(ctx, x, walk, out);
}

template <typename T, typename Context>
void IdentityLoss(const Context& ctx, const DenseTensor& x, int reduction, DenseTensor* out) {
  if (reduction == 2) return out->ShareBufferWith(x);
  Reduce<T>(ctx, x, ReduceWalk({x.numel()}, {1}), SumOrMean<T>{reduction == 1}, out);
}

}  // namespace

SCULL_COMMON_KERNEL(reduce_as, ReduceAs, AnyType);
SCULL_COMMON_KERNEL(identity_loss, IdentityLoss, SCULL_REALS);

}  // namespace scull::math
