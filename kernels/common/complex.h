#pragma once

// The element of a complex tensor. It is laid out as std::complex is, which a GPU cannot use.

#include <cmath>

#include "framework/core/complex_types.h"
#include "framework/core/index_guard.h"
#include "framework/registry/attribute.h"

namespace scull {

template <typename T>
struct Complex {
  using Part = T;

  Complex() = default;
  SCULL_DEVICE constexpr Complex(T real_part, T imag_part = 0) : real(real_part), imag(imag_part) {}
  template <typename Other>
  SCULL_DEVICE constexpr explicit Complex(Complex<Other> z)
      : real(static_cast<T>(z.real)), imag(static_cast<T>(z.imag)) {}

  SCULL_DEVICE Complex Conjugate() const { return {real, -imag}; }
  SCULL_DEVICE T Magnitude() const { return std::hypot(real, imag); }
  SCULL_DEVICE T Angle() const { return std::atan2(imag, real); }
  // The root whose real part is not negative.
  SCULL_DEVICE Complex Root() const {
    if (std::isinf(imag)) return {std::abs(imag), imag};
    const T larger = std::sqrt(std::abs(real) / 2 + Magnitude() / 2);
    if (larger == 0) return {0, imag};
    if (real >= 0) return {larger, imag / (2 * larger)};
    return {std::abs(imag) / (2 * larger), std::copysign(larger, imag)};
  }

  SCULL_DEVICE Complex operator-() const { return {-real, -imag}; }
  SCULL_DEVICE Complex& operator+=(Complex z) { return *this = *this + z; }
  SCULL_DEVICE Complex& operator*=(Complex z) { return *this = *this * z; }

  friend SCULL_DEVICE bool operator==(Complex a, Complex b) {
    return a.real == b.real && a.imag == b.imag;
  }
  // Ordered by the real part, and then by the imaginary one. A NaN in either has no order.
  friend SCULL_DEVICE bool operator<=(Complex a, Complex b) {
    if (std::isnan(a.imag) || std::isnan(b.imag)) return false;
    return a.real == b.real ? a.imag <= b.imag : a.real < b.real;
  }
  friend SCULL_DEVICE bool operator<(Complex a, Complex b) { return a <= b && !(a == b); }
  friend SCULL_DEVICE bool operator>=(Complex a, Complex b) { return b <= a; }
  friend SCULL_DEVICE bool operator>(Complex a, Complex b) { return b < a; }

  friend SCULL_DEVICE Complex operator+(Complex a, Complex b) {
    return {a.real + b.real, a.imag + b.imag};
  }
  friend SCULL_DEVICE Complex operator-(Complex a, Complex b) {
    return {a.real - b.real, a.imag - b.imag};
  }
  friend SCULL_DEVICE Complex operator*(Complex a, Complex b) {
    return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
  }
  // Smith's method: it never squares the divisor, which could overflow or vanish. 0 gives NaN.
  friend SCULL_DEVICE Complex operator/(Complex a, Complex b) {
    if (std::abs(b.real) >= std::abs(b.imag)) {
      const T slope = b.imag / b.real, size = b.real + b.imag * slope;
      return {(a.real + a.imag * slope) / size, (a.imag - a.real * slope) / size};
    }
    const T slope = b.real / b.imag, size = b.real * slope + b.imag;
    return {(a.real * slope + a.imag) / size, (a.imag * slope - a.real) / size};
  }

  T real, imag;
};

using complex64 = Complex<float>;
using complex128 = Complex<double>;

template <>
inline constexpr DataType kDataTypeOf<complex64> = DataType::kComplex64;
template <>
inline constexpr DataType kDataTypeOf<complex128> = DataType::kComplex128;

template <typename T>
inline constexpr bool kIsComplex = IsComplex(kDataTypeOf<T>);

// Scalar::To, for complex elements too.
template <typename T>
constexpr T ElementFrom(Scalar value) {
  if constexpr (kIsComplex<T>) {
    return T(complex128(value.real, value.imaginary));
  } else {
    return value.To<T>();
  }
}

// VisitDataType, for complex dtypes too.
template <typename Visitor>
decltype(auto) VisitElementType(DataType dtype, const Visitor& visit) {
  if (dtype == DataType::kComplex64) return visit(complex64());
  if (dtype == DataType::kComplex128) return visit(complex128());
  return VisitDataType(dtype, visit);
}

}  // namespace scull

#define SCULL_COMPLEXES complex64, complex128
