// Vector helpers. Highway includes this once for each target, hence the toggling guard.
#if defined(SCULL_SIMD_VECTOR_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SCULL_SIMD_VECTOR_INL_H_
#undef SCULL_SIMD_VECTOR_INL_H_
#else
#define SCULL_SIMD_VECTOR_INL_H_
#endif

#include <hwy/highway.h>

#include "framework/core/portability.h"
#include "kernels/cpu/simd/common.h"

HWY_BEFORE_NAMESPACE();
namespace scull::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;
inline constexpr int64_t kLanes = hn::MaxLanes(Tag());
inline constexpr int kRegisters = HWY_ARCH_ARM_A64 || kLanes == 16 ? 32 : 16;

HWY_INLINE Vector Splat(float value) { return hn::Set(Tag(), value); }
HWY_INLINE Vector Zeros() { return hn::Zero(Tag()); }
HWY_INLINE Vector Read(const float* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void Write(Vector value, float* to) { hn::StoreU(value, Tag(), to); }
HWY_INLINE float Sum(Vector value) { return hn::GetLane(hn::SumOfLanes(Tag(), value)); }

// sum += a * b. With 16 registers, a tile fits only if each sum stays where it is and each operand
// is loaded once. Given the intrinsic, GCC moves and spills them, which costs a fifth of the speed.
HWY_INLINE void AddProduct(Vector a, Vector b, Vector& sum) {
#if HWY_TARGET == HWY_AVX2 && SCULL_HAS_GNU_ASSEMBLY
  auto raw = sum.raw;
  asm volatile("vfmadd231ps %2, %1, %0" : "+x"(raw) : "x"(a.raw), "x"(b.raw));
  sum.raw = raw;
#else
  sum = hn::MulAdd(a, b, sum);
#endif
}

// Stops the compiler from precomputing a running offset for every step of an unrolled loop, which
// takes more registers than there are.
HWY_INLINE void HideValue(int64_t& value) { SCULL_HIDE_IN_REGISTER(value); }

// Takes a number, since the address may lie outside every array.
HWY_INLINE void Prefetch(uintptr_t address) {
  SCULL_PREFETCH_TO_SECOND_LEVEL(reinterpret_cast<const void*>(address));
}

// These two touch only the first `count` floats, or a whole vector if there are that many.
HWY_INLINE Vector ReadUpTo(const float* from, int64_t count) {
  if (HWY_LIKELY(count >= kLanes)) return Read(from);
#if HWY_TARGET <= HWY_AVX2
  return hn::MaskedLoad(hn::FirstN(Tag(), count), Tag(), from);
#else
  float lanes[kLanes] = {};
  for (int64_t i = 0; i < kLanes - 1; ++i) lanes[i] = i < count ? from[i] : 0;
  return Read(lanes);
#endif
}

HWY_INLINE void WriteUpTo(Vector value, float* to, int64_t count) {
  if (HWY_LIKELY(count >= kLanes)) return Write(value, to);
#if HWY_TARGET <= HWY_AVX2
  hn::BlendedStore(value, hn::FirstN(Tag(), count), Tag(), to);
#else
  float lanes[kLanes];
  Write(value, lanes);
  for (int64_t i = 0; i < kLanes - 1; ++i) {
    if (i < count) to[i] = lanes[i];
  }
#endif
}

// x86 returns the second operand when either is NaN, so this order lets NaN through.
HWY_INLINE Vector Clip(Vector x, Vector low, Vector high) {
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128 || HWY_ARCH_ARM
  const Vector raised = hn::IfThenElse(hn::Lt(x, low), low, x);
  return hn::IfThenElse(hn::Gt(raised, high), high, raised);
#else
  return hn::Min(high, hn::Max(low, x));
#endif
}

// e^x = 2^n * e^r with |r| <= ln(2) / 2. Gives 0 below -87.7, and e^88 above 88.
HWY_INLINE Vector Exp(Vector x) {
  x = Clip(x, Splat(-88.0f), Splat(88.0f));
  // Adding 1.5 * 2^23 rounds to an integer and leaves it, plus the exponent's bias, in the low
  // bits.
  const Vector magic = Splat(12582912.0f + 127);
  const Vector biased = hn::MulAdd(x, Splat(1.44269504f), magic);
  const Vector n = hn::Sub(biased, magic);
  const Vector r =
      hn::NegMulAdd(n, Splat(-2.12194440e-4f), hn::NegMulAdd(n, Splat(0.693359375f), x));
  Vector series = Splat(1.0f / 720);
  series = hn::MulAdd(series, r, Splat(1.0f / 120));
  series = hn::MulAdd(series, r, Splat(1.0f / 24));
  series = hn::MulAdd(series, r, Splat(1.0f / 6));
  series = hn::MulAdd(series, r, Splat(0.5f));
  series = hn::MulAdd(series, r, Splat(1));
  series = hn::MulAdd(series, r, Splat(1));
  const auto exponent = hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<Tag>(), biased));
  return hn::Mul(series, hn::BitCast(Tag(), exponent));
}

HWY_INLINE Vector Sigmoid(Vector x) {
  // Exp stops growing at 88, and what is left would show in a product with a huge x.
  const Vector one_or_zero = hn::IfThenZeroElse(hn::Lt(x, Splat(-88.0f)), Splat(1));
  return hn::Div(one_or_zero, hn::Add(Splat(1), Exp(hn::Neg(x))));
}

HWY_INLINE Vector Tanh(Vector x) {
  const Vector far = hn::MulSub(Splat(2), Sigmoid(hn::Add(x, x)), Splat(1));
  // Near zero that subtraction cancels, and Taylor's series takes over.
  const Vector square = hn::Mul(x, x);
  Vector series = hn::MulAdd(square, Splat(-17.0f / 315), Splat(2.0f / 15));
  series = hn::MulAdd(square, series, Splat(-1.0f / 3));
  const Vector near = hn::MulAdd(hn::Mul(square, x), series, x);
  return hn::IfThenElse(hn::Lt(square, Splat(0.04f)), near, far);
}

// Whether an activation is cheap enough to be compiled into every register tile. The others are
// applied by Activate() in a second pass, while the result is in cache.
HWY_INLINE bool RunsInRegisters(const Activation& activation) {
  return activation.kind <= ActivationKind::kHardSwish;
}

template <int kCount>
HWY_INLINE void ActivateRegisters(const Activation& activation, Vector (&values)[kCount]) {
  if (activation.kind == ActivationKind::kClip) {
    const Vector low = Splat(activation.alpha), high = Splat(activation.beta);
    SCULL_UNROLL for (int i = 0; i < kCount; ++i) values[i] = Clip(values[i], low, high);
  } else if (activation.kind == ActivationKind::kHardSwish) {
    const Vector slope = Splat(activation.alpha), offset = Splat(activation.beta);
    SCULL_UNROLL for (int i = 0; i < kCount; ++i) {
      const Vector x = values[i];
      values[i] = hn::Mul(x, hn::Min(hn::Max(hn::MulAdd(x, slope, offset), Zeros()), Splat(1)));
    }
  } else if (activation.kind != ActivationKind::kIdentity) {
    return;
  }
  if (activation.has_affine_step()) {
    const Vector scale = Splat(activation.scale), shift = Splat(activation.shift);
    SCULL_UNROLL for (int i = 0; i < kCount; ++i) values[i] = hn::MulAdd(values[i], scale, shift);
  }
}

}  // namespace scull::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
