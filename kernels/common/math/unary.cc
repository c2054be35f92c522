#include "kernels/common/unary.h"
#include "kernels/common/math/erf_inverse.h"

#include <numbers>

#include "framework/os/log_gamma.h"
#include "kernels/common/binary_functors.h"
#include "kernels/common/nn/activation_functors.h"
#include "kernels/common/strided.h"
#include "kernels/common/widened.h"

namespace scull::math {
namespace {

SCULL_UNARY_FUNCTOR(Abs, T, x <= 0 ? 0 - x : x);  // std::abs of the lowest integer is undefined
SCULL_UNARY_FUNCTOR(Magnitude, typename T::Part, x.Magnitude());
SCULL_UNARY_FUNCTOR(Sign, T, x > 0 ? T(1) : x < 0 ? T(-1) : x);
SCULL_UNARY_FUNCTOR(Floor, T, std::floor(x));
SCULL_UNARY_FUNCTOR(Ceil, T, std::ceil(x));
SCULL_UNARY_FUNCTOR(Trunc, T, std::trunc(x));
SCULL_UNARY_FUNCTOR(Square, T, Mul<T>()(x, x));
SCULL_UNARY_FUNCTOR(Reciprocal, T, 1 / x);
SCULL_UNARY_FUNCTOR(Sqrt, T, std::sqrt(x));
SCULL_UNARY_FUNCTOR(Rsqrt, T, 1 / std::sqrt(x));
SCULL_UNARY_FUNCTOR(Exp, T, std::exp(x));
SCULL_UNARY_FUNCTOR(Expm1, T, std::expm1(x));
SCULL_UNARY_FUNCTOR(Log, T, std::log(x));
SCULL_UNARY_FUNCTOR(Log2, T, std::log2(x));
SCULL_UNARY_FUNCTOR(Log10, T, std::log10(x));
SCULL_UNARY_FUNCTOR(Log1p, T, std::log1p(x));
SCULL_UNARY_FUNCTOR(Sin, T, std::sin(x));
SCULL_UNARY_FUNCTOR(Cos, T, std::cos(x));
SCULL_UNARY_FUNCTOR(Tan, T, std::tan(x));
SCULL_UNARY_FUNCTOR(Asin, T, std::asin(x));
SCULL_UNARY_FUNCTOR(Acos, T, std::acos(x));
SCULL_UNARY_FUNCTOR(Atan, T, std::atan(x));
SCULL_UNARY_FUNCTOR(Sinh, T, std::sinh(x));
SCULL_UNARY_FUNCTOR(Cosh, T, std::cosh(x));
SCULL_UNARY_FUNCTOR(Asinh, T, std::asinh(x));
SCULL_UNARY_FUNCTOR(Acosh, T, std::acosh(x));
SCULL_UNARY_FUNCTOR(Atanh, T, std::atanh(x));
SCULL_UNARY_FUNCTOR(Erf, T, std::erf(x));
SCULL_UNARY_FUNCTOR(Direction, T, x == 0 ? x : x / x.Magnitude());
SCULL_UNARY_FUNCTOR(ComplexRoot, T, x.Root());

template <typename T>
struct ComplexExp {
  SCULL_DEVICE T operator()(T x) const {
    const auto size = std::exp(x.real);
    return {size * std::cos(x.imag), x.imag == 0 ? x.imag : size * std::sin(x.imag)};
  }
};

template <typename T>
struct LogGamma {
  SCULL_DEVICE T operator()(T x) const {
#ifdef __CUDA_ARCH__
    return std::lgamma(x);
#else
    return static_cast<T>(LogOfGamma(x));
#endif
  }
};

// Reflects a negative x, steps up to where the asymptotic series is exact enough, and sums that.
template <typename T>
struct Digamma {
  SCULL_DEVICE T operator()(T argument) const {
    double x = argument, sum = 0;
    if (x < 0) {
      if (x == std::floor(x)) return static_cast<T>(NAN);
      sum = -std::numbers::pi / std::tan(std::numbers::pi * x);
      x = 1 - x;
    }
    for (; x < 20; x += 1) sum -= 1 / x;
    const double r = 1 / (x * x);
    const double series = r * (1.0 / 12 - r * (1.0 / 120 - r * (1.0 / 252 - r / 240)));
    return static_cast<T>(sum + std::log(x) - 0.5 / x - series);
  }
};

template <typename T>
struct Logit {
  SCULL_DEVICE T operator()(T x) const {
    const T p = eps == 0 ? x : Clip<T>{eps, 1 - eps}(x);
    return std::log(p / (1 - p));
  }
  T eps;
};

SCULL_UNARY_FUNCTOR_WITH(RaisedTo, (exponent), Pow<T>()(x, exponent));
SCULL_UNARY_FUNCTOR_WITH(Plus, (step), x + step);

template <typename T>
struct RoundTo {
  SCULL_DEVICE T operator()(T x) const {
    const T scaled = is_fraction ? x * unit : x / unit;
    const T whole = to_even ? std::rint(scaled) : std::round(scaled);
    return is_fraction ? whole / unit : whole * unit;
  }
  T unit;
  bool is_fraction, to_even;
};

template <typename T, typename Context>
void Round(const Context& ctx, const DenseTensor& x, int decimals, bool to_even, DenseTensor* out) {
  if constexpr (std::is_integral_v<T>) {
    if (decimals >= 0) return out->ShareBufferWith(x);
    DenseTensor rounded(DataType::kFloat64, x.dims());
    Round<double>(ctx, CastTo(ctx, x, DataType::kFloat64), decimals, to_even, &rounded);
    out->ShareBufferWith(CastTo(ctx, rounded, x.dtype()));
  } else if constexpr (kIsComplex<T>) {
    DenseTensor parts(PartTypeOf(x.dtype()), {2 * x.numel()});
    Round<typename T::Part>(ctx, PartsOf(x), decimals, to_even, &parts);
    Reinterpret(parts, out);
  } else {
    const T unit = static_cast<T>(std::pow(10.0, std::abs(static_cast<double>(decimals))));
    MapElements<T>(ctx, x, RoundTo<T>{unit, decimals > 0, to_even}, out);
  }
}

// An open end is written as the largest float, which no integer holds.
template <typename T>
T Saturate(Scalar bound) {
  using Range = std::numeric_limits<T>;
  if (bound.real <= static_cast<double>(Range::lowest())) return Range::lowest();
  return bound.real >= static_cast<double>(Range::max()) ? Range::max() : bound.To<T>();
}

template <typename T, typename Context>
void ClipTensor(const Context& ctx, const DenseTensor& x, Scalar min, Scalar max,
                DenseTensor* out) {
  const bool is_real = std::is_floating_point_v<T>;
  MapElements<T>(
      ctx, x,
      is_real ? Clip<T>{min.To<T>(), max.To<T>()} : Clip<T>{Saturate<T>(min), Saturate<T>(max)},
      out);
}

// Integers are taken as float32.
template <template <typename> class Functor>
struct InReals {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
    using Real = std::conditional_t<std::is_integral_v<T>, float, T>;
    MapElements<Real>(ctx, CastTo(ctx, x, kDataTypeOf<Real>), Functor<Real>(), out);
  }
};

}  // namespace

SCULL_COMMON_KERNEL(abs, Unary<Abs>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(abs, Unary<Magnitude>::Kernel, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(sign, Unary<Sign>::Kernel, SCULL_NUMBERS);
SCULL_WIDENED_KERNEL(sign, Unary<Sign>::Kernel, int32_t, SCULL_NARROW_INTEGERS);
SCULL_COMPLEX_KERNEL(sign, Unary<Direction>::Kernel);
SCULL_COMMON_KERNEL(floor, Unary<Floor>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(floor, View, int32_t, int64_t, SCULL_NARROW_INTEGERS);
SCULL_COMMON_KERNEL(ceil, Unary<Ceil>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(ceil, View, int32_t, int64_t, SCULL_NARROW_INTEGERS);
SCULL_COMMON_KERNEL(trunc, Unary<Trunc>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(trunc, View, int32_t, int64_t);
SCULL_COMMON_KERNEL(round, Round, SCULL_NUMBERS, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(square, Unary<Square>::Kernel, SCULL_NUMBERS, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(pow, UnaryWith1<RaisedTo>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(reciprocal, Unary<Reciprocal>::Kernel, SCULL_REALS);
SCULL_COMPLEX_KERNEL(reciprocal, Unary<Reciprocal>::Kernel);
SCULL_COMMON_KERNEL(sqrt, Unary<Sqrt>::Kernel, SCULL_REALS);
SCULL_COMPLEX_KERNEL(sqrt, Unary<ComplexRoot>::Kernel);
SCULL_COMMON_KERNEL(rsqrt, Unary<Rsqrt>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(exp, InReals<Exp>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(exp, Unary<ComplexExp>::Kernel, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(expm1, InReals<Expm1>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(log, InReals<Log>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(log2, InReals<Log2>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(log10, InReals<Log10>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(log1p, InReals<Log1p>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(sin, Unary<Sin>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(cos, Unary<Cos>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(tan, Unary<Tan>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(asin, Unary<Asin>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(acos, Unary<Acos>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(atan, Unary<Atan>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(sinh, Unary<Sinh>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(cosh, Unary<Cosh>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(asinh, Unary<Asinh>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(acosh, Unary<Acosh>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(atanh, Unary<Atanh>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(erf, Unary<Erf>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(erfinv, Unary<ErfInverse>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(lgamma, Unary<LogGamma>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(digamma, Unary<Digamma>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(logit, UnaryWith1<Logit>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(clip, ClipTensor, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(increment, UnaryWith1<Plus>::Kernel, SCULL_NUMBERS);

}  // namespace scull::math
