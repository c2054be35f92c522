#pragma once

// Part of paddle/extension.h: the element types that C++ lacks.

#ifdef __CUDACC__
#define SCULL_ANYWHERE __host__ __device__
#else
#define SCULL_ANYWHERE
#endif

namespace paddle {
namespace scull_glue {

template <typename To, typename From>
SCULL_ANYWHERE To SameBits(From value) {
  To result;
  memcpy(static_cast<void*>(&result), &value, sizeof(result));
  return result;
}

// Both formats round to nearest even.
struct IeeeHalf {
  static constexpr int kFractionBits = 10;
  SCULL_ANYWHERE static uint32_t Narrow(float value) {
    const uint32_t sign = SameBits<uint32_t>(value) >> 16 & 0x8000;
    const uint32_t rest = SameBits<uint32_t>(value) & 0x7fffffff;
    if (rest >= 0x47800000) return sign | (rest > 0x7f800000 ? 0x7e00 : 0x7c00);
    if (rest >= 0x38800000) return sign | (rest - 0x38000000 + 0xfff + (rest >> 13 & 1)) >> 13;
    return sign | static_cast<uint32_t>(rintf(SameBits<float>(rest) * 16777216));  // subnormal
  }
  SCULL_ANYWHERE static float Widen(uint32_t bits) {
    const uint32_t rest = bits & 0x7fff;
    const float value =
        rest < 0x400 ? static_cast<float>(rest) / 16777216
                     : SameBits<float>((rest << 13) + (rest < 0x7c00 ? 0x38000000 : 0x70000000));
    return bits == rest ? value : -value;
  }
};

struct BrainHalf {
  static constexpr int kFractionBits = 7;
  SCULL_ANYWHERE static uint32_t Narrow(float value) {
    const auto bits = SameBits<uint32_t>(value);
    return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
  SCULL_ANYWHERE static float Widen(uint32_t bits) { return SameBits<float>(bits << 16); }
};

// Arithmetic between two of these rounds each result. All else goes through float.
template <typename Format>
struct Half {
  Half() = default;
  template <typename T, typename = decltype(static_cast<float>(std::declval<T>()))>
  SCULL_ANYWHERE explicit Half(const T& value)
      : x(static_cast<uint16_t>(Format::Narrow(static_cast<float>(value)))) {}
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  SCULL_ANYWHERE Half& operator=(T value) {
    return *this = Half(value);
  }
  SCULL_ANYWHERE operator float() const { return Format::Widen(x); }

  SCULL_ANYWHERE friend Half operator-(Half a) { return Half(-float{a}); }
  SCULL_ANYWHERE friend Half operator+(Half a, Half b) { return a += b; }
  SCULL_ANYWHERE friend Half operator-(Half a, Half b) { return a -= b; }
  SCULL_ANYWHERE friend Half operator*(Half a, Half b) { return a *= b; }
  SCULL_ANYWHERE friend Half operator/(Half a, Half b) { return a /= b; }
  SCULL_ANYWHERE Half& operator+=(float b) { return *this = float{*this} + b; }
  SCULL_ANYWHERE Half& operator-=(float b) { return *this = float{*this} - b; }
  SCULL_ANYWHERE Half& operator*=(float b) { return *this = float{*this} * b; }
  SCULL_ANYWHERE Half& operator/=(float b) { return *this = float{*this} / b; }

  uint16_t x;
};

template <typename T>
struct alignas(2 * sizeof(T)) Complex {
  Complex() = default;
  SCULL_ANYWHERE Complex(T real, T imag = 0) : real(real), imag(imag) {}

  SCULL_ANYWHERE friend bool operator==(Complex a, Complex b) {
    return a.real == b.real && a.imag == b.imag;
  }
  SCULL_ANYWHERE friend bool operator!=(Complex a, Complex b) { return !(a == b); }
  SCULL_ANYWHERE friend Complex operator-(Complex a) { return {-a.real, -a.imag}; }
  SCULL_ANYWHERE friend Complex operator+(Complex a, Complex b) {
    return {a.real + b.real, a.imag + b.imag};
  }
  SCULL_ANYWHERE friend Complex operator-(Complex a, Complex b) { return a + -b; }
  SCULL_ANYWHERE friend Complex operator*(Complex a, Complex b) {
    return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
  }
  SCULL_ANYWHERE friend Complex operator/(Complex a, Complex b) {
    const T norm = b.real * b.real + b.imag * b.imag;
    return a * Complex(b.real / norm, -b.imag / norm);
  }
  SCULL_ANYWHERE Complex& operator+=(Complex b) { return *this = *this + b; }
  SCULL_ANYWHERE Complex& operator-=(Complex b) { return *this = *this - b; }
  SCULL_ANYWHERE Complex& operator*=(Complex b) { return *this = *this * b; }
  SCULL_ANYWHERE Complex& operator/=(Complex b) { return *this = *this / b; }

  T real;
  T imag;
};

}  // namespace scull_glue

using float16 = scull_glue::Half<scull_glue::IeeeHalf>;
using bfloat16 = scull_glue::Half<scull_glue::BrainHalf>;
using complex64 = scull_glue::Complex<float>;
using complex128 = scull_glue::Complex<double>;

}  // namespace paddle

template <typename Format>
struct std::numeric_limits<paddle::scull_glue::Half<Format>> {
 private:
  using Half = paddle::scull_glue::Half<Format>;
  static constexpr int kUnit = 1 << Format::kFractionBits;  // of the exponent
  static constexpr int kInfinity = 0x8000 - kUnit;
  SCULL_ANYWHERE static Half FromBits(int bits) {
    return paddle::scull_glue::SameBits<Half>(static_cast<uint16_t>(bits));
  }

 public:
  static constexpr bool is_specialized = true, is_signed = true, is_integer = false;
  static constexpr bool has_infinity = true, has_quiet_NaN = true;
  static constexpr int digits = Format::kFractionBits + 1;

  SCULL_ANYWHERE static Half min() { return FromBits(kUnit); }
  SCULL_ANYWHERE static Half max() { return FromBits(kInfinity - 1); }
  SCULL_ANYWHERE static Half lowest() { return -max(); }
  SCULL_ANYWHERE static Half epsilon() { return Half(1.0F / kUnit); }
  SCULL_ANYWHERE static Half infinity() { return FromBits(kInfinity); }
  SCULL_ANYWHERE static Half quiet_NaN() { return FromBits(kInfinity + kUnit / 2); }
};

#undef SCULL_ANYWHERE
