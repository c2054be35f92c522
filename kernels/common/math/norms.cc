#include <cmath>

#include "kernels/common/binary_functors.h"
#include "kernels/common/reduce.h"

namespace scull::math {
namespace {

// The sum of |x| ^ p or, given a limit, the factor that brings the p-norm within it.
struct SumOfPowers {
  SCULL_DEVICE void operator()(double x) { sum += Pow<double>()(std::abs(x), p); }
  SCULL_DEVICE void Merge(const SumOfPowers& other) { sum += other.sum; }
  SCULL_DEVICE double Result(int64_t /*count*/) const {
    if (!has_limit) return sum;
    const double norm = std::pow(sum, 1 / p);
    return norm > limit ? limit / norm : 1;
  }
  double p;
  bool has_limit = false;
  double limit = 0;
  double sum = 0;
};

// Each of the `lines.length` slices is measured on its own.
template <typename T>
void ShrinkSlices(const PlaceContext& ctx, const DenseTensor& x, const AxisLines& lines, float p,
                  float max_norm, DenseTensor* out) {
  DenseTensor shrinkage(x.dtype(), {1, lines.length, 1});
  const ReduceWalk walk({lines.outer, lines.length, lines.inner}, shrinkage.dims());
  Reduce<T>(ctx, x, walk, SumOfPowers{p, true, max_norm}, &shrinkage);
  const T* factors = shrinkage.data<T>();
  const T* input = x.data<T>();
  T* output = ctx.Alloc<T>(out);
  ctx.Launch(x.numel(), [=] SCULL_DEVICE(int64_t i) {
    output[i] = input[i] * factors[i / lines.inner % lines.length];
  });
}

template <typename T, typename Context>
void Renorm(const Context& ctx, const DenseTensor& x, float p, int axis, float max_norm,
            DenseTensor* out) {
  ShrinkSlices<T>(ctx, x, AxisLines(x.dims(), axis), p, max_norm, out);
}

template <typename T, typename Context>
void ClipByNorm(const Context& ctx, const DenseTensor& x, float max_norm, DenseTensor* out) {
  ShrinkSlices<T>(ctx, x, AxisLines({1, x.numel()}, 0), 2, max_norm, out);
}

template <int kPower>
struct WholeTensor {
  template <typename T, typename Context>
  static void SumPowers(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
    Reduce<T>(ctx, x, ReduceWalk({x.numel()}, {1}), SumOfPowers{kPower}, out);
  }
};

}  // namespace

SCULL_COMMON_KERNEL(renorm, Renorm, SCULL_REALS);
SCULL_COMMON_KERNEL(clip_by_norm, ClipByNorm, SCULL_REALS);
SCULL_COMMON_KERNEL(squared_l2_norm, WholeTensor<2>::SumPowers, SCULL_REALS);
SCULL_COMMON_KERNEL(l1_norm, WholeTensor<1>::SumPowers, SCULL_REALS);

}  // namespace scull::math
