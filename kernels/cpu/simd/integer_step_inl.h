// The inner step of the integer product. Highway includes this once for each target, and has no
// such operations itself.
#if defined(SCULL_SIMD_INTEGER_STEP_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SCULL_SIMD_INTEGER_STEP_INL_H_
#undef SCULL_SIMD_INTEGER_STEP_INL_H_
#else
#define SCULL_SIMD_INTEGER_STEP_INL_H_
#endif

#include "kernels/cpu/simd/levels_inl.h"

HWY_BEFORE_NAMESPACE();
namespace scull::simd::HWY_NAMESPACE {

inline constexpr bool kIsNeon = HWY_ARCH_ARM_A64 && HWY_TARGET == HWY_NEON;
inline constexpr bool kMayHaveDotProducts =
    SCULL_HAS_GNU_ASSEMBLY && (kIsNeon || HWY_TARGET <= HWY_AVX2);

// The one instruction, which is written out so that the rest needs no target of its own.
HWY_INLINE void AddDotProducts([[maybe_unused]] Words a, [[maybe_unused]] Words b, Words& sum) {
  Words result = sum;
#if !SCULL_HAS_GNU_ASSEMBLY  // then this is never called
#elif HWY_TARGET == HWY_AVX3
  asm("vpdpbusd %2, %1, %0" : "+v"(result.raw) : "v"(a.raw), "v"(b.raw));
#elif HWY_TARGET == HWY_AVX2
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(result.raw) : "x"(a.raw), "x"(b.raw));
#elif HWY_ARCH_ARM_A64 && HWY_TARGET == HWY_NEON
  asm(".arch armv8.2-a+crypto+dotprod\n\tsdot %0.4s, %1.16b, %2.16b"
      : "+w"(result.raw)
      : "w"(a.raw), "w"(b.raw));
#endif
  sum = result;
}

// What there is without it. On x86, multiplying bytes would saturate, so words hold 16-bit numbers.
HWY_INLINE void AddProductsOfWords(Words a, Words b, Words& sum) {
#if HWY_TARGET == HWY_AVX3 && SCULL_HAS_GNU_ASSEMBLY
  auto raw = sum.raw, pairs = raw;
  asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0"
      : "+v"(raw), "=&v"(pairs)
      : "v"(a.raw), "v"(b.raw));
  sum.raw = raw;
#elif HWY_TARGET == HWY_AVX2 && SCULL_HAS_GNU_ASSEMBLY
  auto raw = sum.raw, pairs = raw;  // pinned for the reason that AddProduct gives
  asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0"
      : "+x"(raw), "=&x"(pairs)
      : "x"(a.raw), "x"(b.raw));
  sum.raw = raw;
#elif HWY_TARGET == HWY_SSE4
  sum = hn::Add(sum, Words{_mm_madd_epi16(a.raw, b.raw)});
#elif HWY_ARCH_ARM_A64 && HWY_TARGET == HWY_NEON
  // Two products fit 16 bits, since a weight is never -128.
  const int8x16_t x = vreinterpretq_s8_s32(a.raw), y = vreinterpretq_s8_s32(b.raw);
  const int16x8_t pairs = vpaddq_s16(vmull_s8(vget_low_s8(x), vget_low_s8(y)), vmull_high_s8(x, y));
  sum.raw = vpadalq_s16(sum.raw, pairs);
#else
  int16_t x[2 * kLanes], y[2 * kLanes];
  int32_t products[kLanes];
  std::memcpy(x, &a.raw, sizeof x);
  std::memcpy(y, &b.raw, sizeof y);
  for (int64_t i = 0; i < kLanes; ++i)
    products[i] = x[2 * i] * y[2 * i] + x[2 * i + 1] * y[2 * i + 1];
  sum = hn::Add(sum, hn::LoadU(WordTag(), products));
#endif
}

}  // namespace scull::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
