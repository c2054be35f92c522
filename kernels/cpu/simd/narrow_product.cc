// A few rows, as in a decoder's step, wait only for the weights, and widen them in registers. For
// more rows, a block of weights is widened once and goes through the float32 product.

#include "kernels/cpu/simd/narrow_product.h"

#include "kernels/cpu/simd/elementwise.h"
#include "kernels/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/narrow_product.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/levels_inl.h"

HWY_BEFORE_NAMESPACE();
namespace scull::simd::HWY_NAMESPACE {
namespace {

HWY_INLINE Vector Widen(const int8_t* from) {
  return hn::ConvertTo(Tag(), hn::PromoteTo(WordTag(), hn::LoadU(LevelTag(), from)));
}

HWY_INLINE Vector Widen(const hwy::float16_t* from) {
  return hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<hwy::float16_t, Tag>(), from));
}

// The hardware stops fetching ahead at the end of each page.
constexpr uintptr_t kBytesAhead = 4096;

template <int kVectors, typename Weight>
HWY_NOINLINE void MultiplyNarrowRow(const Gemm& panel, const Weight* b, const float* scales) {
  constexpr int kSets = 4;  // of sums, to hide the latency of addition
  constexpr int64_t kWidth = kVectors * kLanes;
  Vector sums[kSets][kVectors];
  SCULL_UNROLL for (int i = 0; i < kSets * kVectors; ++i) sums[i / kVectors][i % kVectors] =
      Zeros();
  const auto add = [&](int64_t k, Vector(&set)[kVectors]) HWY_ATTR {
    SCULL_UNROLL for (int v = 0; v < kVectors; ++v) {
      set[v] = hn::MulAdd(Splat(panel.a[k]), Widen(b + k * kWidth + v * kLanes), set[v]);
    }
  };
  int64_t k = 0;
  for (; k + kSets <= panel.depth; k += kSets) {
    SCULL_UNROLL for (size_t line = 0; line < kSets * kWidth * sizeof(Weight); line += 64) {
      Prefetch(reinterpret_cast<uintptr_t>(b + k * kWidth) + kBytesAhead + line);
    }
    SCULL_UNROLL for (int i = 0; i < kSets; ++i) add(k + i, sums[i]);
  }
  for (; k < panel.depth; ++k) add(k, sums[0]);
  const auto& [bias, residual, slopes, activation] = panel.epilogue;
  SCULL_UNROLL for (int v = 0; v < kVectors; ++v) {
    const int64_t at = v * kLanes, left = panel.columns - at;
    const Vector sum = hn::Add(hn::Add(sums[0][v], sums[1][v]), hn::Add(sums[2][v], sums[3][v]));
    Vector value = hn::Mul(sum, ReadUpTo(scales + at, left));
    if (bias) value = hn::Add(value, ReadUpTo(bias + at, left));
    if (residual) value = hn::Add(value, ReadUpTo(residual + at, left));
    WriteUpTo(value, panel.c + at, left);
  }
  if (activation.is_identity()) return;
  Activate(activation, slopes, panel.c, panel.c, 1, panel.columns, panel.c_stride);
}

// The part of the product that one panel gives, from one row on.
Gemm PanelOf(const Gemm& gemm, int64_t start, int64_t width, int64_t row = 0) {
  Gemm panel = gemm;
  panel.columns = std::min(width, gemm.columns - start);
  panel.a += row * gemm.a_stride;
  panel.c += row * gemm.c_stride + start;
  panel.epilogue = gemm.epilogue.At(row * gemm.c_stride + start, start);
  return panel;
}

template <typename Weight>
void MultiplyByRows(const Gemm& gemm, const Weight* b, const float* scales, int64_t first_panel,
                    int64_t end_panel) {
  const Panels panels(gemm.columns, kLanes);
  for (int64_t p = first_panel; p < end_panel; ++p) {
    const int64_t start = panels.start(p), width = panels.width(p);
    const auto multiply = width == 3 * kLanes   ? MultiplyNarrowRow<3, Weight>
                          : width == 2 * kLanes ? MultiplyNarrowRow<2, Weight>
                                                : MultiplyNarrowRow<1, Weight>;
    for (int64_t row = 0; row < gemm.rows; ++row) {
      multiply(PanelOf(gemm, start, width, row), b + start * gemm.depth, scales + start);
    }
  }
}

template <typename Weight>
void MultiplyByBlocks(const Gemm& gemm, const Weight* b, const float* scales, int64_t first_panel,
                      int64_t end_panel, float* wide) {
  const Panels panels(gemm.columns, kLanes);
  const int64_t block = EvenBlock(gemm.depth, kNarrowDepthBlock, 16, 1);
  for (int64_t k = 0; k < gemm.depth; k += block) {
    for (int64_t p = first_panel; p < end_panel; ++p) {
      const int64_t start = panels.start(p), width = panels.width(p);
      Gemm panel = PanelOf(gemm, start, width);
      panel.depth = std::min(block, gemm.depth - k);
      const Weight* narrow = b + start * gemm.depth + k * width;
      for (int64_t column = 0; column < width; column += kLanes) {
        const Vector scale = ReadUpTo(scales + start + column, panel.columns - column);
        for (int64_t i = column; i < panel.depth * width; i += width) {
          Write(hn::Mul(Widen(narrow + i), scale), wide + i);
        }
      }
      panel.a += k;
      panel.b = wide;
      if (k > 0) {  // carry on from the sums so far
        panel.epilogue.bias = nullptr;
        panel.epilogue.residual = panel.c;
      }
      if (k + block < gemm.depth) panel.epilogue.activation = {};
      simd::Multiply(panel, 0, 1);
    }
  }
}

void MultiplyNarrowImpl(const Gemm& gemm, const NarrowMatrix& b, int64_t first_panel,
                        int64_t end_panel, float* scratch) {
  const auto multiply = [&](const auto* weights) {
    if (gemm.rows <= 3) return MultiplyByRows(gemm, weights, b.scales, first_panel, end_panel);
    MultiplyByBlocks(gemm, weights, b.scales, first_panel, end_panel, scratch);
  };
  if (b.is_half) return multiply(static_cast<const hwy::float16_t*>(b.panels));
  multiply(static_cast<const int8_t*>(b.panels));
}

}  // namespace
}  // namespace scull::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scull::simd {

HWY_EXPORT(MultiplyNarrowImpl);

void Multiply(const Gemm& gemm, const NarrowMatrix& b, int64_t first_panel, int64_t end_panel,
              float* scratch) {
  HWY_DYNAMIC_DISPATCH(MultiplyNarrowImpl)(gemm, b, first_panel, end_panel, scratch);
}

}  // namespace scull::simd
#endif
