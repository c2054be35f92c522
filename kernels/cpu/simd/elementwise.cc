#include "kernels/cpu/simd/elementwise.h"

#include "kernels/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/elementwise.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/vector_inl.h"

HWY_BEFORE_NAMESPACE();
namespace scull::simd::HWY_NAMESPACE {
namespace {

// x * Phi(x), with erfc from Abramowitz and Stegun's formula 7.1.26 (error under 1.5e-7).
HWY_INLINE Vector Gelu(Vector x) {
  const Vector z = hn::Mul(hn::Abs(x), Splat(0.70710678f));
  const Vector t = hn::Div(Splat(1), hn::MulAdd(z, Splat(0.3275911f), Splat(1)));
  Vector series = Splat(1.061405429f / 2);
  series = hn::MulAdd(series, t, Splat(-1.453152027f / 2));
  series = hn::MulAdd(series, t, Splat(1.421413741f / 2));
  series = hn::MulAdd(series, t, Splat(-0.284496736f / 2));
  series = hn::MulAdd(series, t, Splat(0.254829592f / 2));
  const Vector tail = hn::Mul(hn::Mul(series, t), Exp(hn::Neg(hn::Mul(z, z))));
  return hn::Mul(x, hn::IfThenElse(hn::Lt(x, Zeros()), tail, hn::Sub(Splat(1), tail)));
}

template <ActivationKind kKind>
HWY_INLINE Vector Apply(Vector x, Vector alpha, Vector beta) {
  using enum ActivationKind;
  if constexpr (kKind == kClip) return Clip(x, alpha, beta);
  if constexpr (kKind == kHardSigmoid) return Clip(hn::MulAdd(x, alpha, beta), Zeros(), Splat(1));
  if constexpr (kKind == kHardSwish) return hn::Mul(x, Apply<kHardSigmoid>(x, alpha, beta));
  if constexpr (kKind == kLeakyRelu || kKind == kPRelu) {
    return hn::IfThenElse(hn::Lt(x, Zeros()), hn::Mul(x, alpha), x);
  }
  if constexpr (kKind == kSigmoid) return Sigmoid(x);
  if constexpr (kKind == kSwish) return hn::Mul(x, Sigmoid(x));
  if constexpr (kKind == kGelu) return Gelu(x);
  if constexpr (kKind == kGeluTanh) {  // (1 + tanh(u)) / 2 = sigmoid(2u)
    const Vector factor = hn::MulAdd(hn::Mul(x, x), Splat(0.0713548163f), Splat(1.59576912f));
    return hn::Mul(x, Sigmoid(hn::Mul(x, factor)));
  }
  if constexpr (kKind == kTanh) return Tanh(x);
  return x;
}

template <ActivationKind kKind>
void ActivateAs(const Activation& activation, const float* slopes, const float* in, float* out,
                int64_t rows, int64_t columns, int64_t stride) {
  Vector alpha = Splat(activation.alpha);
  const Vector beta = Splat(activation.beta);
  const Vector scale = Splat(activation.scale), shift = Splat(activation.shift);
  if (kKind != ActivationKind::kPRelu && columns == stride) {
    columns *= rows;
    rows = 1;
  }
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t i = 0; i < columns; i += kLanes) {
      const int64_t left = columns - i, at = row * stride + i;
      if constexpr (kKind == ActivationKind::kPRelu) alpha = ReadUpTo(slopes + i, left);
      const Vector y = Apply<kKind>(ReadUpTo(in + at, left), alpha, beta);
      WriteUpTo(hn::MulAdd(y, scale, shift), out + at, left);
    }
  }
}

void ActivateImpl(const Activation& activation, const float* slopes, const float* in, float* out,
                  int64_t rows, int64_t columns, int64_t stride) {
  using enum ActivationKind;
  static constexpr decltype(&ActivateAs<kClip>) kByKind[] = {
      ActivateAs<kIdentity>,    ActivateAs<kClip>,      ActivateAs<kHardSwish>,
      ActivateAs<kHardSigmoid>, ActivateAs<kLeakyRelu>, ActivateAs<kPRelu>,
      ActivateAs<kSigmoid>,     ActivateAs<kSwish>,     ActivateAs<kGelu>,
      ActivateAs<kGeluTanh>,    ActivateAs<kTanh>};
  kByKind[static_cast<int>(activation.kind)](activation, slopes, in, out, rows, columns, stride);
}

template <BinaryOp kOp>
HWY_INLINE Vector Combine(Vector a, Vector b) {
  if constexpr (kOp == BinaryOp::kAdd) return hn::Add(a, b);
  if constexpr (kOp == BinaryOp::kSubtract) return hn::Sub(a, b);
  if constexpr (kOp == BinaryOp::kMultiply) return hn::Mul(a, b);
  return hn::Div(a, b);
}

template <BinaryOp kOp>
void BinaryAs(Operand a, Operand b, float* out, int64_t rows, int64_t columns) {
  for (int64_t row = 0; row < rows; ++row, out += columns) {
    const float* x = a.data + row * a.stride;
    const float* y = b.data + row * b.stride;
    int64_t i = 0;
    if (!a.repeats && !b.repeats) {
      for (; i + kLanes <= columns; i += kLanes) {
        Write(Combine<kOp>(Read(x + i), Read(y + i)), out + i);
      }
    }
    for (; i < columns; i += kLanes) {
      const int64_t left = columns - i;
      WriteUpTo(Combine<kOp>(a.repeats ? Splat(*x) : ReadUpTo(x + i, left),
                             b.repeats ? Splat(*y) : ReadUpTo(y + i, left)),
                out + i, left);
    }
  }
}

void BinaryImpl(BinaryOp op, Operand a, Operand b, float* out, int64_t rows, int64_t columns) {
  using enum BinaryOp;
  static constexpr decltype(&BinaryAs<kAdd>) kByOp[] = {BinaryAs<kAdd>, BinaryAs<kSubtract>,
                                                        BinaryAs<kMultiply>, BinaryAs<kDivide>};
  kByOp[static_cast<int>(op)](a, b, out, rows, columns);
}

void UpsampleImpl(const UpsampledRow& row) {
  auto [small, small_width, factor, channels, base, gate, out, out_stride] = row;
  for (int64_t x = 0; x < small_width; ++x, small += channels) {
    for (int64_t copy = 0; copy < factor; ++copy, out += out_stride) {
      for (int64_t c = 0; c < channels; c += kLanes) {
        const int64_t left = channels - c;
        Vector value = ReadUpTo(small + c, left);
        if (base) {
          value = hn::MulAdd(ReadUpTo(base + c, left), gate ? ReadUpTo(gate + c, left) : Splat(1),
                             value);
        }
        WriteUpTo(value, out + c, left);
      }
      if (base) base += channels;
    }
  }
}

HWY_INLINE Vector Mix(Vector a, Vector b, float fraction) {
  return hn::MulAdd(b, Splat(fraction), hn::Mul(a, Splat(1 - fraction)));
}

void ResizeImpl(const ResizedRow& row) {
  auto [image, in_width, channels, y, columns, out_width, out] = row;
  const float* above = image + y.first * in_width * channels;
  const float* below = image + y.second * in_width * channels;
  for (int64_t i = 0; i < out_width; ++i, out += channels) {
    const Between x = columns[i];
    for (int64_t c = 0; c < channels; c += kLanes) {
      const int64_t left = channels - c, a = x.first * channels + c, b = x.second * channels + c;
      Vector value = ReadUpTo(above + a, left);
      if (a != b || above != below) {
        value =
            Mix(Mix(value, ReadUpTo(above + b, left), x.fraction),
                Mix(ReadUpTo(below + a, left), ReadUpTo(below + b, left), x.fraction), y.fraction);
      }
      WriteUpTo(value, out + c, left);
    }
  }
}

}  // namespace
}  // namespace scull::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scull::simd {

HWY_EXPORT(ActivateImpl);
HWY_EXPORT(BinaryImpl);
HWY_EXPORT(UpsampleImpl);
HWY_EXPORT(ResizeImpl);

void Activate(const Activation& activation, const float* slopes, const float* in, float* out,
              int64_t rows, int64_t columns, int64_t stride) {
  HWY_DYNAMIC_DISPATCH(ActivateImpl)(activation, slopes, in, out, rows, columns, stride);
}

void Binary(BinaryOp op, Operand a, Operand b, float* out, int64_t rows, int64_t columns) {
  HWY_DYNAMIC_DISPATCH(BinaryImpl)(op, a, b, out, rows, columns);
}

void Upsample(const UpsampledRow& row) { HWY_DYNAMIC_DISPATCH(UpsampleImpl)(row); }

void Resize(const ResizedRow& row) { HWY_DYNAMIC_DISPATCH(ResizeImpl)(row); }

}  // namespace scull::simd
#endif
