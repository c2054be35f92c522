#include "kernels/common/random/fill.h"

#include <vector>

#include "framework/core/function_ref.h"
#include "kernels/common/complex.h"
#include "kernels/common/gemm.h"
#include "kernels/common/math/erf_inverse.h"
#include "kernels/common/random/samplers.h"
#include "kernels/common/random/twister.h"
#include "kernels/common/tensor/cast.h"

namespace scull {
namespace {

constexpr double kRootOfTwo = 1.4142135623730951;

// Each of these distributions draws from RandomBits, and from a Twister if its op has a seed.

template <typename T>
struct UniformReal {
  SCULL_DEVICE T operator()(RandomBits& bits, int64_t) const {
    const auto value = static_cast<T>(min + bits.Unit() * (static_cast<double>(max) - min));
    return value == max ? min : value;  // which rounding can reach
  }
  T operator()(Twister<T>& twister) const { return twister.Uniform(min, max); }

  T min, max;
};

template <typename T>
struct NormalReal {
  SCULL_DEVICE double operator()(RandomBits& bits, int64_t) const {
    return DrawNormal(bits) * deviation + mean;
  }
  T operator()(Twister<T>& twister) const { return twister.Normal() * deviation + mean; }

  T mean, deviation;
};

template <typename T>
struct TruncatedReal {
  explicit TruncatedReal(const TruncatedGaussianSpec& spec)
      : mean(spec.mean), scale(kRootOfTwo * spec.deviation), min(spec.min), max(spec.max) {
    if (scale == 0) return;
    first = std::erf((min - mean) / scale);
    last = std::erf((max - mean) / scale);
  }

  SCULL_DEVICE double Quantile(double share) const {
    const double value = mean + scale * ErfInverse<double>()(first + (last - first) * share);
    return value < min ? min : value > max ? max : value;
  }
  SCULL_DEVICE double operator()(RandomBits& bits, int64_t) const { return Quantile(bits.Unit()); }
  T operator()(Twister<T>& twister) const {
    return static_cast<T>(Quantile(twister.Uniform(0, 1)));
  }

  double mean, scale, min, max;
  double first = 0, last = 0;
};

struct WaitingTime {
  SCULL_DEVICE double operator()(RandomBits& bits, int64_t) const {
    return -std::log(bits.Unit()) / rate;
  }
  double rate;
};

struct UniformInteger {
  SCULL_DEVICE int64_t operator()(RandomBits& bits, int64_t) const {
    return static_cast<int64_t>(low + bits.Below(high - low));
  }
  uint64_t low, high;
};

template <typename T, typename Distribution>
void DrawSeededOrNot(const PlaceContext& ctx, const SeedSpec& spec, const Distribution& draw,
                     double cost, DenseTensor* out) {
  if (spec.seed == 0) return DrawEach<T>(ctx, spec.NextKey(), draw, cost, out);
  T* target = ctx.Alloc<T>(out);
  std::vector<T> values(out->numel());
  Twister<T> twister(spec.seed);
  for (T& value : values) value = draw(twister);
  if (!values.empty()) ctx.CopyFromHost(target, values.data(), out->bytes());
}

// Calls `fill` with a float32 or float64 tensor that becomes `out`: the parts of a complex one, or
// what is rounded to a half one.
void FillAsReals(const PlaceContext& ctx, DenseTensor* out, FunctionRef<void(DenseTensor*)> fill) {
  if (IsComplex(out->dtype())) {
    ctx.Alloc(out);
    DenseTensor parts = PartsOf(*out);
    fill(&parts);
  } else if (SizeOf(out->dtype()) < sizeof(float)) {
    DenseTensor wide(DataType::kFloat32, out->dims());
    fill(&wide);
    out->ShareBufferWith(CastTo(ctx, wide, out->dtype()));
  } else {
    fill(out);
  }
}

bool HoldsDoubles(const DenseTensor* tensor) { return tensor->dtype() == DataType::kFloat64; }

void DrawGaussian(const PlaceContext& ctx, const GaussianSpec& spec, DenseTensor* out) {
  // The two parts of a complex number share its variance.
  const double deviation = spec.deviation / (IsComplex(out->dtype()) ? kRootOfTwo : 1);
  FillAsReals(ctx, out, [&](DenseTensor* reals) {
    if (HoldsDoubles(reals)) {
      DrawSeededOrNot<double>(ctx, spec, NormalReal<double>{spec.mean, deviation}, 40, reals);
    } else {
      const NormalReal<float> normal{spec.mean, static_cast<float>(deviation)};
      DrawSeededOrNot<float>(ctx, spec, normal, 40, reals);
    }
  });
}

template <typename T>
struct SetDiagonal {
  SCULL_DEVICE void operator()(int64_t i) const { out[i * stride] = value; }

  T* out;
  int64_t stride;
  T value;
};

template <typename T, typename Context>
void UniformRandom(const Context& ctx, const UniformWithDiagonalSpec& spec, DenseTensor* out) {
  DrawUniform(ctx, spec, out);
  ctx.Launch(spec.count, SetDiagonal<T>{out->data<T>(), spec.stride, static_cast<T>(spec.value)});
}

template <typename T, typename Context>
void UniformBatch(const Context& ctx, const DenseTensor&, const UniformWithDiagonalSpec& spec,
                  DenseTensor* out) {
  UniformRandom<T>(ctx, spec, out);
}

template <typename T, typename Context>
void UniformLike(const Context& ctx, const DenseTensor&, const UniformSpec& spec,
                 DenseTensor* out) {
  DrawUniform(ctx, spec, out);
}

template <typename T, typename Context>
void GaussianRandom(const Context& ctx, const GaussianSpec& spec, DenseTensor* out) {
  DrawGaussian(ctx, spec, out);
}

template <typename T, typename Context>
void GaussianLike(const Context& ctx, const DenseTensor&, const GaussianSpec& spec,
                  DenseTensor* out) {
  DrawGaussian(ctx, spec, out);
}

template <typename T, typename Context>
void TruncatedGaussian(const Context& ctx, const TruncatedGaussianSpec& spec, DenseTensor* out) {
  using Real = std::conditional_t<std::is_same_v<T, double>, double, float>;
  FillAsReals(ctx, out, [&](DenseTensor* reals) {
    DrawSeededOrNot<Real>(ctx, spec, TruncatedReal<Real>(spec), 600, reals);
  });
}

template <typename T, typename Context>
void Exponential(const Context& ctx, const DenseTensor&, const ExponentialSpec& spec,
                 DenseTensor* out) {
  DrawEach<T>(ctx, spec.NextKey(), WaitingTime{spec.rate}, 15, out);
}

template <typename T, typename Context>
void RandomIntegers(const Context& ctx, const RandomIntegerSpec& spec, DenseTensor* out) {
  const UniformInteger draw{static_cast<uint64_t>(spec.low), static_cast<uint64_t>(spec.high)};
  DrawEach<T>(ctx, spec.NextKey(), draw, 15, out);
}

template <typename T, typename Context>
void RandomIntegersLike(const Context& ctx, const DenseTensor&, const RandomIntegerSpec& spec,
                        DenseTensor* out) {
  RandomIntegers<T>(ctx, spec, out);
}

}  // namespace

void DrawUniform(const PlaceContext& ctx, const UniformSpec& spec, DenseTensor* out) {
  if (const int64_t count = out->numel(); IsComplex(out->dtype()) && count > 0) {
    // Paddle draws all the real parts first.
    DenseTensor parts(PartTypeOf(out->dtype()), {2, count});
    DrawUniform(ctx, spec, &parts);
    return Reinterpret(DenseCopy(ctx, parts, {count, 2}, {1, count}), out);
  }
  FillAsReals(ctx, out, [&](DenseTensor* reals) {
    if (HoldsDoubles(reals)) {
      DrawSeededOrNot<double>(ctx, spec, UniformReal<double>{spec.min, spec.max}, 4, reals);
    } else {
      DrawSeededOrNot<float>(ctx, spec, UniformReal<float>{spec.min, spec.max}, 4, reals);
    }
  });
}

SCULL_COMMON_KERNEL(uniform_random, UniformRandom, SCULL_REALS, float16, bfloat16, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(uniform_random_batch_size_like, UniformBatch, SCULL_REALS, float16, bfloat16);
SCULL_COMMON_KERNEL(uniform_random_inplace, UniformLike, SCULL_REALS);
SCULL_COMMON_KERNEL(gaussian_random, GaussianRandom, SCULL_REALS, float16, bfloat16,
                    SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(gaussian_random_batch_size_like, GaussianLike, SCULL_REALS);
SCULL_COMMON_KERNEL(gaussian_inplace, GaussianLike, SCULL_REALS, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(truncated_gaussian_random, TruncatedGaussian, SCULL_REALS, float16, bfloat16);
SCULL_COMMON_KERNEL(exponential, Exponential, SCULL_REALS);
SCULL_COMMON_KERNEL(randint, RandomIntegers, int32_t, int64_t);
SCULL_COMMON_KERNEL(random, RandomIntegersLike, SCULL_NUMBERS);

}  // namespace scull
