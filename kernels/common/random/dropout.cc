#include "ops/random/dropout.h"

#include "kernels/common/random/samplers.h"
#include "ops/random/fill.h"

namespace scull {
namespace {

template <typename T>
struct DropOrKeep {
  SCULL_DEVICE T operator()(RandomBits& bits, int64_t i) const {
    return bits.Unit() < probability ? 0 : in[i] / divisor;
  }
  const T* in;
  T probability, divisor;
};

template <typename T>
struct RandomLeak {
  SCULL_DEVICE double operator()(RandomBits& bits, int64_t i) const {
    return in[i] < 0 ? in[i] * (min + (max - min) * bits.Unit()) : in[i];
  }
  const T* in;
  double min, max;
};

template <typename T, typename Context>
void RandomDropout(const Context& ctx, const DenseTensor& x, const RandomDropoutSpec& spec,
                   DenseTensor* out) {
  DrawEach<T>(ctx, spec.NextKey(), DropOrKeep<T>{x.data<T>(), spec.probability, spec.divisor}, 5,
              out);
}

template <typename T, typename Context>
void RandomRrelu(const Context& ctx, const DenseTensor& x, const UniformSpec& spec,
                 DenseTensor* out) {
  DrawEach<T>(ctx, spec.NextKey(), RandomLeak<T>{x.data<T>(), spec.min, spec.max}, 5, out);
}

}  // namespace

SCULL_COMMON_KERNEL(_random_dropout, RandomDropout, SCULL_REALS);
SCULL_COMMON_KERNEL(_random_rrelu, RandomRrelu, SCULL_REALS);

}  // namespace scull
