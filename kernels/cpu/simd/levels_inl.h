// Vector helpers for levels. Highway includes this once for each target.
#if defined(SCULL_SIMD_LEVELS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SCULL_SIMD_LEVELS_INL_H_
#undef SCULL_SIMD_LEVELS_INL_H_
#else
#define SCULL_SIMD_LEVELS_INL_H_
#endif

#include <cstring>

#include "kernels/cpu/simd/vector_inl.h"

HWY_BEFORE_NAMESPACE();
namespace scull::simd::HWY_NAMESPACE {

using WordTag = hn::RebindToSigned<Tag>;
using Words = hn::Vec<WordTag>;
using LevelTag = hn::Rebind<int8_t, Tag>;

// Adding 1.5 * 2^23 to a level rounds it, ties to even, and leaves it in the lowest byte.
inline constexpr float kRounder = 12582912.0F;

// These two touch only the first `count` bytes, or one for each lane if there are that many.
HWY_INLINE Vector ReadLevelsUpTo(const int8_t* from, int64_t count) {
#if HWY_TARGET == HWY_AVX3
  const auto levels =
      hn::MaskedLoad(hn::FirstN(LevelTag(), HWY_MIN(count, kLanes)), LevelTag(), from);
#else
  int8_t few[kLanes] = {};
  if (HWY_UNLIKELY(kLanes > 1 && count < kLanes))
    from = static_cast<int8_t*>(std::memcpy(few, from, count));
  const auto levels = hn::LoadU(LevelTag(), from);
#endif
  return hn::ConvertTo(Tag(), hn::PromoteTo(WordTag(), levels));
}

// `rounded` has kRounder added.
HWY_INLINE void WriteLevelsUpTo(Vector rounded, int8_t* to, int64_t count) {
#if HWY_TARGET == HWY_AVX3
  const __m128i levels = _mm512_maskz_cvtepi32_epi8(0xFFFF, hn::BitCast(WordTag(), rounded).raw);
  _mm_mask_storeu_epi8(to, _bzhi_u32(0xFFFF, HWY_MIN(count, kLanes)), levels);
#else
  const auto bytes = hn::TruncateTo(hn::RebindToUnsigned<LevelTag>(),
                                    hn::BitCast(hn::RebindToUnsigned<Tag>(), rounded));
  if (HWY_LIKELY(kLanes == 1 || count >= kLanes))
    return hn::StoreU(hn::BitCast(LevelTag(), bytes), LevelTag(), to);
  int8_t few[kLanes];
  hn::StoreU(hn::BitCast(LevelTag(), bytes), LevelTag(), few);
  std::memcpy(to, few, count);
#endif
}

}  // namespace scull::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
