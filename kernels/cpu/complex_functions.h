#pragma once

// Functions of complex numbers come from the C++ library, which knows their branch cuts and special
// values. Only the host has it.

#include <complex>

#include "framework/core/function_ref.h"
#include "kernels/common/complex.h"
#include "kernels/common/place.h"

namespace scull {

using StdComplex = std::complex<double>;

// Out = function(X), element by element, for either complex dtype.
void MapComplex(const CPUContext& ctx, const DenseTensor& x,
                FunctionRef<StdComplex(StdComplex)> function, DenseTensor* out);

// Makes a kernel function of one that has no attributes.
template <StdComplex (*kFunction)(const StdComplex&)>
struct OfComplex {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
    MapComplex(ctx, x, kFunction, out);
  }
};

}  // namespace scull

// Registers an op's complex kernels, given as an expression in `z`.
#define SCULL_COMPLEX_FUNCTION(op, expression)                          \
  static StdComplex op##_of(const StdComplex& z) { return expression; } \
  SCULL_REGISTER_KERNEL(op, CPU, ALL_LAYOUT, OfComplex<op##_of>::Kernel, SCULL_COMPLEXES)
