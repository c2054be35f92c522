// Each function is computed once, in double, for both dtypes.

#include <cmath>
#include <numbers>

#include "kernels/common/binary.h"
#include "kernels/common/unary.h"

namespace scull::math {
namespace {

constexpr double kNegligibleShare = 1e-17;

// exp(-x) times the function of order 0 or 1, for x >= 0: by its power series or, once the terms of
// the asymptotic series become negligible before they grow again, by that.
SCULL_DEVICE double ScaledBessel(int order, double x) {
  double term = 1, sum = 1;
  if (x < 21) {
    for (int k = 1; term > kNegligibleShare * sum; ++k) {
      term *= x * x / (4 * k * (k + order));
      sum += term;
    }
    return sum * (order == 0 ? 1 : x / 2) * std::exp(-x);
  }
  for (int k = 1; std::abs(term) > kNegligibleShare; ++k) {
    term *= ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * x);
    sum += term;
  }
  return sum / std::sqrt(2 * std::numbers::pi) / std::sqrt(x);
}

template <typename T>
struct Bessel {
  SCULL_DEVICE T operator()(T x) const {
    const double size = std::abs(x);
    const double value = ScaledBessel(order, size) * (is_scaled ? 1 : std::exp(size));
    return static_cast<T>(order == 1 && x < 0 ? -value : value);
  }
  int order;
  bool is_scaled;
};

template <int kOrder, bool kIsScaled>
struct BesselOf {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
    MapElements<T>(ctx, x, Bessel<T>{kOrder, kIsScaled}, out);
  }
};
using BesselI0 = BesselOf<0, false>;
using BesselI1 = BesselOf<1, false>;
using ScaledI0 = BesselOf<0, true>;
using ScaledI1 = BesselOf<1, true>;

// The sum of (q + k) ^ -s over k >= 0, for q > 0: some terms, and Euler and Maclaurin's formula for
// the rest.
SCULL_DEVICE double HurwitzZeta(double s, double q) {
  constexpr double kBernoulli[] = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                   5.0 / 66, -691.0 / 2730, 7.0 / 6};
  double sum = 0;
  for (int k = 0; k < 12; ++k, q += 1) sum += std::pow(q, -s);
  sum += std::pow(q, 1 - s) / (s - 1) + std::pow(q, -s) / 2;
  double factor = s * std::pow(q, -s - 1) / 2;
  for (int k = 1; k <= 7; ++k) {
    sum += kBernoulli[k - 1] * factor;
    factor *= (s + 2 * k - 1) * (s + 2 * k) / ((2 * k + 1) * (2 * k + 2) * q * q);
  }
  return sum;
}

template <typename T>
struct Polygamma {
  SCULL_DEVICE T operator()(T x) const {
    const double s = n + 1.0, sign = n % 2 == 1 ? 1 : -1;
    double zeta = 0;
    if (x <= 0) {
      const double fraction = static_cast<double>(x) - std::floor(x);
      if (x == std::floor(x)) return static_cast<T>(sign * INFINITY);
      // The terms left of zero mirror a stretch of another such sum.
      const double mirrored = HurwitzZeta(s, std::ceil(x) - x) - HurwitzZeta(s, 1.0 - x);
      zeta = HurwitzZeta(s, fraction) + sign * mirrored;
    } else {
      zeta = HurwitzZeta(s, x);
    }
    return static_cast<T>(sign * factorial * zeta);
  }
  int n;
  double factorial;
};

template <typename T, typename Context>
void PolygammaOf(const Context& ctx, const DenseTensor& x, int n, DenseTensor* out) {
  MapElements<T>(ctx, x, Polygamma<T>{n, std::tgamma(n + 1.0)}, out);
}

// Stirling's series, after stepping up to where it is exact enough. For a > 0.
SCULL_DEVICE double LogGammaOfPositive(double a) {
  double steps = 1;
  for (; a < 20; a += 1) steps *= a;
  const double r = 1 / (a * a);
  const double series = (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r / 1680))) / a;
  return (a - 0.5) * std::log(a) - a + std::log(2 * std::numbers::pi) / 2 + series -
         std::log(steps);
}

SCULL_DEVICE double UpperGammaShare(double a, double x) {
  if (IsNan(a) || IsNan(x)) return NAN;
  if (a <= 0 || x <= 0) return 1;
  // The loops below take about sqrt(a) steps, and lose digits as a grows. By here the cube root of
  // the variable is normal to eight places.
  if (a > 1e6) return std::erfc((std::cbrt(x / a) - 1 + 1 / (9 * a)) * std::sqrt(4.5 * a)) / 2;
  const double scale = std::exp(a * std::log(x) - x - LogGammaOfPositive(a));
  if (x < a + 1) {
    double sum = 1, term = 1;
    for (double k = a + 1; term > kNegligibleShare * sum; k += 1) {
      term *= x / k;
      sum += term;
    }
    return 1 - scale * sum / a;
  }
  if (!(scale > 0)) return 0;
  // Legendre's continued fraction, by Lentz's method.
  double b = x + 1 - a, upper = b, lower = 0, fraction = b;
  for (double k = 1, change = 0; std::abs(change - 1) > 1e-14; k += 1) {
    b += 2;
    upper = b + k * (a - k) / upper;
    lower = 1 / (b + k * (a - k) * lower);
    change = upper * lower;
    fraction *= change;
  }
  return scale / fraction;
}

SCULL_BINARY_FUNCTOR(UpperGamma, T, static_cast<T>(UpperGammaShare(x, y)));
SCULL_BINARY_FUNCTOR(NextAfter, T, std::nextafter(x, y));

}  // namespace

SCULL_COMMON_KERNEL(i0, BesselI0::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(i1, BesselI1::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(i0e, ScaledI0::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(i1e, ScaledI1::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(polygamma, PolygammaOf, SCULL_REALS);
SCULL_COMMON_KERNEL(gammaincc, Pairwise<UpperGamma>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(nextafter, Pairwise<NextAfter>::Kernel, SCULL_REALS);

}  // namespace scull::math
