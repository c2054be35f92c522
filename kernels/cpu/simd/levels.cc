#include "kernels/cpu/simd/levels.h"

#include "kernels/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/levels.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/levels_inl.h"

HWY_BEFORE_NAMESPACE();
namespace scull::simd::HWY_NAMESPACE {
namespace {

// The level of x, plus kRounder.
HWY_INLINE Vector RoundedLevel(const Rounding& rounding, Vector x) {
  const Vector exact =
      Clip(hn::Mul(x, Splat(rounding.factor)), Splat(rounding.lowest), Splat(rounding.highest));
  if (rounding.ties_to_even) return hn::Add(exact, Splat(kRounder));
  // With a whole half, the float just below 0.5 would add up to 1.
  const Vector pushed = hn::Add(exact, hn::CopySignToAbs(Splat(0.49999997F), exact));
  return hn::Add(hn::Trunc(pushed), Splat(kRounder));
}

void RoundImpl(Rounding rounding, const float* in, int64_t count, float* out) {
  for (int64_t i = 0; i < count; i += kLanes) {
    const Vector rounded = RoundedLevel(rounding, ReadUpTo(in + i, count - i));
    WriteUpTo(hn::Mul(hn::Sub(rounded, Splat(kRounder)), Splat(rounding.step)), out + i, count - i);
  }
}

void QuantizeImpl(Rounding rounding, const float* in, int64_t count, int8_t* out) {
  for (int64_t i = 0; i < count; i += kLanes) {
    WriteLevelsUpTo(RoundedLevel(rounding, ReadUpTo(in + i, count - i)), out + i, count - i);
  }
}

void DequantizeImpl(float step, const int8_t* in, int64_t count, float* out) {
  for (int64_t i = 0; i < count; i += kLanes) {
    WriteUpTo(hn::Mul(ReadLevelsUpTo(in + i, count - i), Splat(step)), out + i, count - i);
  }
}

}  // namespace
}  // namespace scull::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scull::simd {

HWY_EXPORT(RoundImpl);
HWY_EXPORT(QuantizeImpl);
HWY_EXPORT(DequantizeImpl);

void Round(const Rounding& rounding, const float* in, int64_t count, float* out) {
  HWY_DYNAMIC_DISPATCH(RoundImpl)(rounding, in, count, out);
}

void Quantize(const Rounding& rounding, const float* in, int64_t count, int8_t* out) {
  HWY_DYNAMIC_DISPATCH(QuantizeImpl)(rounding, in, count, out);
}

void Dequantize(float step, const int8_t* in, int64_t count, float* out) {
  HWY_DYNAMIC_DISPATCH(DequantizeImpl)(step, in, count, out);
}

}  // namespace scull::simd
#endif
