#include "kernels/cpu/simd/pool.h"

#include <algorithm>
#include <limits>

#include "kernels/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/pool.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/vector_inl.h"

HWY_BEFORE_NAMESPACE();
namespace scull::simd::HWY_NAMESPACE {
namespace {

template <bool kMax>
void PoolAs(const PoolRow& row) {
  const int64_t channels = row.channels, pitch = row.in_width * channels;
  const auto [y0, y1, height] = row.rows;
  const float* image = row.image;
  float* out = row.out;
  for (int64_t out_x = 0; out_x < row.out_width; ++out_x, out += channels) {
    const auto [x0, x1, width] = row.columns[out_x];
    const Vector scale = Splat(kMax ? 1 : 1 / static_cast<float>(height * width));
    // Two vectors at a time: a whole cache line on AVX2, and half the loop overhead.
    for (int64_t c = 0; c < channels; c += 2 * kLanes) {
      const int64_t second = c + kLanes < channels ? c + kLanes : c;
      Vector a = Splat(kMax ? std::numeric_limits<float>::lowest() : 0), b = a;
      for (int64_t y = y0; y < y1; ++y) {
        for (int64_t x = x0; x < x1; ++x) {
          const float* pixel = image + y * pitch + x * channels;
          const Vector p = ReadUpTo(pixel + c, channels - c);
          const Vector q = ReadUpTo(pixel + second, channels - second);
          // In this order a NaN is skipped on x86 too, as it is in Paddle.
          a = kMax ? hn::Max(p, a) : hn::Add(a, p);
          b = kMax ? hn::Max(q, b) : hn::Add(b, q);
        }
      }
      WriteUpTo(hn::Mul(a, scale), out + c, channels - c);
      WriteUpTo(hn::Mul(b, scale), out + second, channels - second);
    }
  }
}

void PoolImpl(const PoolRow& row) { row.is_max ? PoolAs<true>(row) : PoolAs<false>(row); }

void SumRowsImpl(const float* in, int64_t rows, int64_t columns, float scale, float* out) {
  constexpr int64_t kBand = 32;  // rows that stay in the L1 cache while their columns are summed
  std::fill_n(out, columns, 0.0f);
  for (int64_t first = 0; first < rows; first += kBand) {
    const int64_t count = std::min(kBand, rows - first);
    uintptr_t ahead = reinterpret_cast<uintptr_t>(in + (first + count) * columns);
    for (int64_t c = 0; c < columns; c += kLanes) {
      const int64_t left = columns - c;
      const float* column = in + first * columns + c;
      Vector sums[4] = {Zeros(), Zeros(), Zeros(), Zeros()};
      int64_t r = 0;
      for (; r + 4 <= count; r += 4) {
        SCULL_UNROLL for (int i = 0; i < 4; ++i, ahead += kLanes * sizeof(float)) {
          if (i * kLanes % kMaxLanes == 0) Prefetch(ahead);
          sums[i] = hn::Add(sums[i], ReadUpTo(column + (r + i) * columns, left));
        }
      }
      for (; r < count; ++r) sums[0] = hn::Add(sums[0], ReadUpTo(column + r * columns, left));
      const Vector sum = hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
      WriteUpTo(hn::MulAdd(sum, Splat(scale), ReadUpTo(out + c, left)), out + c, left);
    }
  }
}

}  // namespace
}  // namespace scull::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scull::simd {

HWY_EXPORT(PoolImpl);
HWY_EXPORT(SumRowsImpl);

void Pool(const PoolRow& row) { HWY_DYNAMIC_DISPATCH(PoolImpl)(row); }

void SumRows(const float* in, int64_t rows, int64_t columns, float scale, float* out) {
  HWY_DYNAMIC_DISPATCH(SumRowsImpl)(in, rows, columns, scale, out);
}

}  // namespace scull::simd
#endif
