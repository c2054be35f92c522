// Activations of a complex tensor. Where a formula compares, Paddle looks at the real part alone.

#include "kernels/cpu/complex_functions.h"

namespace scull {
namespace {

StdComplex ComplexSigmoid(StdComplex z) { return 1.0 / (1.0 + std::exp(-z)); }

// The exponent's real part is kept negative, so that it cannot overflow.
StdComplex ComplexLogSigmoid(StdComplex z) {
  return z.real() >= 0 ? -std::log(1.0 + std::exp(-z))
                       : z.real() - std::log(std::exp(z.real()) + std::polar(1.0, -z.imag()));
}

template <typename T, typename Context>
void ComplexSoftplus(const Context& ctx, const DenseTensor& x, double beta, double threshold,
                     DenseTensor* out) {
  const auto softplus = [=](StdComplex z) {
    return beta * z.real() > threshold ? z : std::log(1.0 + std::exp(beta * z)) / beta;
  };
  MapComplex(ctx, x, softplus, out);
}

template <typename T, typename Context>
void ComplexScaledTanh(const Context& ctx, const DenseTensor& x, double a, double b,
                       DenseTensor* out) {
  const auto scaled_tanh = [=](StdComplex z) { return b * std::tanh(a * z); };
  MapComplex(ctx, x, scaled_tanh, out);
}

template <typename T, typename Context>
void ComplexHardSwish(const Context& ctx, const DenseTensor& x, double threshold, double scale,
                      double offset, DenseTensor* out) {
  const auto hard_swish = [=](StdComplex z) {
    const StdComplex gate = z + offset;
    return z / scale * (gate.real() < 0 ? 0 : gate.real() > threshold ? threshold : gate);
  };
  MapComplex(ctx, x, hard_swish, out);
}

}  // namespace

SCULL_COMPLEX_FUNCTION(tanh, std::tanh(z));
SCULL_COMPLEX_FUNCTION(sigmoid, ComplexSigmoid(z));
SCULL_COMPLEX_FUNCTION(logsigmoid, ComplexLogSigmoid(z));
SCULL_COMPLEX_FUNCTION(silu, ComplexSigmoid(z) * z);
SCULL_COMPLEX_FUNCTION(softsign, z / (1 + std::abs(z)));
SCULL_REGISTER_KERNEL(softplus, CPU, ALL_LAYOUT, ComplexSoftplus, SCULL_COMPLEXES);
SCULL_REGISTER_KERNEL(stanh, CPU, ALL_LAYOUT, ComplexScaledTanh, SCULL_COMPLEXES);
SCULL_REGISTER_KERNEL(hard_swish, CPU, ALL_LAYOUT, ComplexHardSwish, SCULL_COMPLEXES);

}  // namespace scull
