#include "kernels/cpu/simd/transpose.h"

#include <algorithm>

#include "kernels/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/transpose.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/vector_inl.h"

HWY_BEFORE_NAMESPACE();
namespace scull::simd::HWY_NAMESPACE {
namespace {

HWY_INLINE void Transpose4x4(const float* in, int64_t in_stride, float* out, int64_t out_stride) {
#if HWY_TARGET == HWY_SCALAR
  for (int i = 0; i < 16; ++i) out[i % 4 * out_stride + i / 4] = in[i / 4 * in_stride + i % 4];
#else
  const hn::FixedTag<float, 4> tag;
  const auto a = hn::LoadU(tag, in), b = hn::LoadU(tag, in + in_stride);
  const auto c = hn::LoadU(tag, in + 2 * in_stride), d = hn::LoadU(tag, in + 3 * in_stride);
  const auto ac_low = hn::InterleaveLower(tag, a, c), ac_high = hn::InterleaveUpper(tag, a, c);
  const auto bd_low = hn::InterleaveLower(tag, b, d), bd_high = hn::InterleaveUpper(tag, b, d);
  hn::StoreU(hn::InterleaveLower(tag, ac_low, bd_low), tag, out);
  hn::StoreU(hn::InterleaveUpper(tag, ac_low, bd_low), tag, out + out_stride);
  hn::StoreU(hn::InterleaveLower(tag, ac_high, bd_high), tag, out + 2 * out_stride);
  hn::StoreU(hn::InterleaveUpper(tag, ac_high, bd_high), tag, out + 3 * out_stride);
#endif
}

// Four rows by four columns, or what is left of that at an edge.
HWY_INLINE void TransposeBlock(const float* in, int64_t rows, int64_t columns, int64_t in_stride,
                               float* out, int64_t out_stride) {
  if (rows >= 4 && columns >= 4) return Transpose4x4(in, in_stride, out, out_stride);
  for (int64_t j = 0; j < std::min<int64_t>(columns, 4); ++j) {
    SCULL_UNROLL for (int64_t i = 0; i < 4; ++i) {
      if (i < rows) out[j * out_stride + i] = in[i * in_stride + j];
    }
  }
}

// Lines that lie far apart may all fall into one set of the cache. So on the side with the longer
// stride, each line is finished before the next is begun.
void TransposeImpl(const float* in, int64_t rows, int64_t columns, int64_t in_stride, float* out,
                   int64_t out_stride) {
  constexpr int64_t kStrip = 64;
  const auto turn = [=](int64_t i, int64_t j) HWY_ATTR {
    TransposeBlock(in + i * in_stride + j, rows - i, columns - j, in_stride,
                   out + j * out_stride + i, out_stride);
  };
  if (out_stride > in_stride) {
    for (int64_t first = 0; first < rows; first += kStrip) {
      for (int64_t j = 0; j < columns; j += 4) {
        for (int64_t i = first; i < std::min(rows, first + kStrip); i += 4) turn(i, j);
      }
    }
    return;
  }
  for (int64_t first = 0; first < columns; first += kStrip) {
    for (int64_t i = 0; i < rows; i += 4) {
      for (int64_t j = first; j < std::min(columns, first + kStrip); j += 4) turn(i, j);
    }
  }
}

}  // namespace
}  // namespace scull::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scull::simd {

HWY_EXPORT(TransposeImpl);

void Transpose(const float* in, int64_t rows, int64_t columns, int64_t in_stride, float* out,
               int64_t out_stride) {
  HWY_DYNAMIC_DISPATCH(TransposeImpl)(in, rows, columns, in_stride, out, out_stride);
}

}  // namespace scull::simd
#endif
