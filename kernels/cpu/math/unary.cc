// Mathematical functions of a complex tensor.

#include <numbers>

#include "kernels/cpu/complex_functions.h"

namespace scull {
namespace {

// exp(z) - 1 would lose a small result.
StdComplex ComplexExpm1(StdComplex z) {
  const double half_sine = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine,
          std::exp(z.real()) * std::sin(z.imag())};
}

template <typename T, typename Context>
void ComplexPower(const Context& ctx, const DenseTensor& x, Scalar factor, DenseTensor* out) {
  const StdComplex exponent(factor.real, factor.imaginary);
  const auto raise = [=](StdComplex z) { return std::pow(z, exponent); };
  MapComplex(ctx, x, raise, out);
}

}  // namespace

SCULL_COMPLEX_FUNCTION(expm1, ComplexExpm1(z));
SCULL_COMPLEX_FUNCTION(log, std::log(z));
SCULL_COMPLEX_FUNCTION(log2, std::log(z) / std::numbers::ln2);
SCULL_COMPLEX_FUNCTION(log10, std::log10(z));
SCULL_COMPLEX_FUNCTION(log1p, std::log(1.0 + z));
SCULL_COMPLEX_FUNCTION(sin, std::sin(z));
SCULL_COMPLEX_FUNCTION(cos, std::cos(z));
SCULL_COMPLEX_FUNCTION(tan, std::tan(z));
SCULL_COMPLEX_FUNCTION(asin, std::asin(z));
SCULL_COMPLEX_FUNCTION(acos, std::acos(z));
SCULL_COMPLEX_FUNCTION(atan, std::atan(z));
SCULL_COMPLEX_FUNCTION(sinh, std::sinh(z));
SCULL_COMPLEX_FUNCTION(cosh, std::cosh(z));
SCULL_COMPLEX_FUNCTION(asinh, std::asinh(z));
SCULL_COMPLEX_FUNCTION(acosh, std::acosh(z));
SCULL_COMPLEX_FUNCTION(atanh, std::atanh(z));
SCULL_REGISTER_KERNEL(pow, CPU, ALL_LAYOUT, ComplexPower, SCULL_COMPLEXES);

}  // namespace scull
