#include "kernels/cpu/simd/integer_product.h"

#include <algorithm>
#include <cmath>

#include "framework/os/instructions.h"
#include "kernels/cpu/simd/elementwise.h"
#include "kernels/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/integer_product.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/integer_step_inl.h"

#define SCULL_INLINE_LAMBDA HWY_ATTR SCULL_ALWAYS_INLINE_LAMBDA

HWY_BEFORE_NAMESPACE();
namespace scull::simd::HWY_NAMESPACE {
namespace {

// Beside the sums, a tile needs a row of the panel, a word of A, and a register for their product.
constexpr int kPanelVectors = kRegisters == 32 ? 3 : 2;
template <int kVectors>
constexpr int kTileRows = kRegisters == 32 || kVectors == 1 ? 8 : 6;

bool UsesDotProducts(bool allowed) {
  static const bool has_them = kMayHaveDotProducts && HasByteDotProducts(32 * kLanes);
  return has_them && allowed;
}

WordFormat FormatImpl(bool allows_dots) {
  const bool dots = UsesDotProducts(allows_dots);
  return {kLanes, kPanelVectors, dots || kIsNeon ? 4 : 2,
          static_cast<int8_t>(dots && !kIsNeon ? INT8_MIN : 0)};
}

// Calls `body(tag, i)` so that its vectors cover `count` elements. The last overlaps its neighbour.
template <typename T, typename Body>
HWY_INLINE void CoverWithVectors(int64_t count, const Body& body) {
  const hn::ScalableTag<T> whole;
  constexpr int64_t kSize = hn::MaxLanes(whole);
  if (count < kSize) {
    for (int64_t i = 0; i < count; ++i) body(hn::CappedTag<T, 1>(), i);
    return;
  }
  for (int64_t i = 0; i < count - kSize; i += kSize) body(whole, i);
  body(whole, count - kSize);
}

template <typename D>
HWY_INLINE auto ReadAsBytes(D tag, const int8_t* levels, int8_t zero) {
  return hn::Xor(hn::LoadU(tag, reinterpret_cast<const uint8_t*>(levels)),
                 hn::Set(tag, static_cast<uint8_t>(zero)));
}

template <typename D>
HWY_INLINE auto ReadAsShorts(D tag, const int8_t* levels) {
  return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<int8_t, D>(), levels));
}

void StageImpl(bool allows_dots, const int8_t* levels, int64_t count, std::byte* out) {
  const WordFormat format = FormatImpl(allows_dots);
  if (format.levels == 4) {
    return CoverWithVectors<uint8_t>(count, [=](auto tag, int64_t i) HWY_ATTR {
      hn::StoreU(ReadAsBytes(tag, levels + i, format.zero), tag,
                 reinterpret_cast<uint8_t*>(out) + i);
    });
  }
  CoverWithVectors<int16_t>(count, [=](auto tag, int64_t i) HWY_ATTR {
    hn::StoreU(ReadAsShorts(tag, levels + i), tag, reinterpret_cast<int16_t*>(out) + i);
  });
}

void InterleaveImpl(bool allows_dots, const int8_t* const (&rows)[4], int64_t count,
                    std::byte* out) {
  const WordFormat format = FormatImpl(allows_dots);
  const int8_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3];
  if (format.levels == 4) {
    return CoverWithVectors<uint8_t>(count, [=](auto tag, int64_t i) HWY_ATTR {
      hn::StoreInterleaved4(
          ReadAsBytes(tag, a + i, format.zero), ReadAsBytes(tag, b + i, format.zero),
          ReadAsBytes(tag, c + i, format.zero), ReadAsBytes(tag, d + i, format.zero), tag,
          reinterpret_cast<uint8_t*>(out) + 4 * i);
    });
  }
  CoverWithVectors<int16_t>(count, [=](auto tag, int64_t i) HWY_ATTR {
    hn::StoreInterleaved2(ReadAsShorts(tag, a + i), ReadAsShorts(tag, b + i), tag,
                          reinterpret_cast<int16_t*>(out) + 2 * i);
  });
}

// The rows of a panel's header.
enum Header { kStarts, kScales, kBiases, kSecondScales, kSecondBiases, kSlopes };

template <int kVectors>
HWY_INLINE Words ReadPanel(const int32_t* panel, int64_t row, int vector) {
  return hn::LoadU(WordTag(), panel + (row * kVectors + vector) * kLanes);
}

// Leaves each value as its level plus kRounder.
template <int kCount>
HWY_INLINE void RoundRegisters(const QuickRounding& rounding, Vector (&values)[kCount]) {
  const Vector low = Splat(rounding.low), high = Splat(rounding.high);
  const Vector factor = Splat(rounding.factor), rounder = Splat(kRounder);
  SCULL_UNROLL for (int i = 0; i < kCount; ++i) {
    values[i] = hn::MulAdd(Clip(values[i], low, high), factor, rounder);
  }
}

template <int kCount>
HWY_INLINE void LevelsToReals(float step, Vector (&values)[kCount]) {
  SCULL_UNROLL for (int i = 0; i < kCount; ++i) {
    values[i] = hn::Mul(hn::Sub(values[i], Splat(kRounder)), Splat(step));
  }
}

// Calls `body(i, at, count)` for each vector of a tile that has a place in the output.
template <int kRows, int kVectors, bool kLanewise, typename Body>
HWY_INLINE void ForEachInTile(const IntegerProduct& product, int64_t row, const Body& body) {
  const int64_t rows = product.rows - row, stride = product.stride, end = product.end;
  const int64_t last = std::min(kLanes, product.columns - (kVectors - 1) * kLanes);
  int64_t at = product.at + row * stride;
  SCULL_UNROLL for (int r = 0; r < kRows; ++r, at += stride) {
    HideValue(at);
    if (HWY_UNLIKELY(kLanewise ? at >= end : r >= rows)) break;
    SCULL_UNROLL for (int v = 0; v < kVectors - 1; ++v) {
      body(r * kVectors + v, at + v * kLanes, kLanes);
    }
    body((r + 1) * kVectors - 1, at + (kVectors - 1) * kLanes,
         kLanewise ? std::min(last, end - at) : last);
  }
}

template <int kRows, int kVectors, bool kLanewise>
HWY_INLINE void FinishIntegerTile(const IntegerProduct& product, const IntegerEpilogue& epilogue,
                                  int64_t row, const Words (&sums)[kRows * kVectors]) {
  constexpr int kCount = kRows * kVectors;
  const int32_t* panel = product.panel;
  const auto header = [=](Header which, int i) HWY_ATTR {
    return hn::BitCast(Tag(), ReadPanel<kVectors>(panel, which, i % kVectors));
  };
  Vector values[kCount];
  SCULL_UNROLL for (int i = 0; i < kCount; ++i) {
    values[i] = hn::MulAdd(hn::ConvertTo(Tag(), sums[i]), header(kScales, i), header(kBiases, i));
  }
  if (epilogue.first) {
    RoundRegisters(epilogue.first, values);
    SCULL_UNROLL for (int i = 0; i < kCount; ++i) {
      values[i] = hn::MulAdd(hn::Sub(values[i], Splat(kRounder)), header(kSecondScales, i),
                             header(kSecondBiases, i));
    }
  }
  if (const float* residual = epilogue.residual) {
    ForEachInTile<kRows, kVectors, kLanewise>(
        product, row, [&](int i, int64_t at, int64_t count) SCULL_INLINE_LAMBDA {
          values[i] = hn::Add(values[i], ReadUpTo(residual + at, count));
        });
  } else if (const int8_t* levels = epilogue.residual_levels) {
    const Vector step = Splat(epilogue.residual_step);
    ForEachInTile<kRows, kVectors, kLanewise>(
        product, row, [&](int i, int64_t at, int64_t count) SCULL_INLINE_LAMBDA {
          values[i] = hn::MulAdd(ReadLevelsUpTo(levels + at, count), step, values[i]);
        });
  }
  if (epilogue.second) {
    RoundRegisters(epilogue.second, values);
    LevelsToReals(epilogue.second.step, values);
  }
  if (RunsInRegisters(epilogue.activation)) {
    ActivateRegisters(epilogue.activation, values);
  } else {
    constexpr int64_t kWidth = kVectors * kLanes;
    HWY_ALIGN float spilled[kCount * kLanes];
    SCULL_UNROLL for (int i = 0; i < kCount; ++i) Write(values[i], spilled + i * kLanes);
    Activate(epilogue.activation, reinterpret_cast<const float*>(panel + kSlopes * kWidth), spilled,
             spilled, kRows, kWidth, kWidth);
    SCULL_UNROLL for (int i = 0; i < kCount; ++i) values[i] = Read(spilled + i * kLanes);
  }
  if (epilogue.last) RoundRegisters(epilogue.last, values);
  if (int8_t* levels = epilogue.output_levels) {
    return ForEachInTile<kRows, kVectors, kLanewise>(
        product, row, [&](int i, int64_t at, int64_t count) SCULL_INLINE_LAMBDA {
          WriteLevelsUpTo(values[i], levels + at, count);
        });
  }
  if (epilogue.last) LevelsToReals(epilogue.last.step, values);
  float* output = epilogue.output;
  ForEachInTile<kRows, kVectors, kLanewise>(
      product, row, [&](int i, int64_t at, int64_t count) SCULL_INLINE_LAMBDA {
        WriteUpTo(values[i], output + at, count);
      });
}

// `ahead` is where this tile starts to fetch its share of the next panel.
template <int kRows, int kVectors, bool kLanewise, bool kDots>
HWY_INLINE void SumIntegerTile(const IntegerProduct& product, int64_t row, uintptr_t& ahead,
                               uint32_t ahead_step, Words (&sums)[kRows * kVectors]) {
  const std::byte* a[kRows];
  SCULL_UNROLL for (int r = 0; r < kRows; ++r) a[r] = product.a + product.starts[row + r];
  const int32_t* b = product.panel + kPanelHeaderRows * kVectors * kLanes;
  const int64_t *offset = product.offsets, *end = offset + product.steps;
  do {
    if constexpr (!kLanewise) Prefetch(ahead += ahead_step);
    Words weights[kVectors];
    SCULL_UNROLL for (int v = 0; v < kVectors; ++v) weights[v] = ReadPanel<kVectors>(b, 0, v);
    b += kVectors * kLanes;
    SCULL_UNROLL for (int r = 0; r < kRows; ++r) {
      int32_t word = 0;
      if constexpr (!kLanewise) std::memcpy(&word, a[r] + *offset, sizeof word);
      const Words x = kLanewise
                          ? hn::LoadU(WordTag(), reinterpret_cast<const int32_t*>(a[r] + *offset))
                          : hn::Set(WordTag(), word);
      SCULL_UNROLL for (int v = 0; v < kVectors; ++v) {
        if constexpr (kDots) AddDotProducts(x, weights[v], sums[r * kVectors + v]);
        if constexpr (!kDots) AddProductsOfWords(x, weights[v], sums[r * kVectors + v]);
      }
    }
  } while (++offset != end);
}

// Takes tiles of kRows over the rows [first, end).
template <int kRows, int kVectors, bool kLanewise>
HWY_NOINLINE void MultiplyTiles(bool dots, const IntegerProduct& product,
                                const IntegerEpilogue& epilogue, int64_t first, int64_t end) {
  constexpr int64_t kWidth = kVectors * kLanes;
  auto ahead =
      reinterpret_cast<uintptr_t>(product.panel + (kPanelHeaderRows + product.steps) * kWidth);
  const auto tiles = static_cast<uint32_t>(CeilDiv(end - first, kRows));
  const uint32_t ahead_step = uint32_t{kWidth * sizeof(int32_t)} / tiles + 1;
  for (int64_t row = first; row < end; row += kRows) {
    Words sums[kRows * kVectors];
    SCULL_UNROLL for (int i = 0; i < kRows * kVectors; ++i) {
      sums[i] = ReadPanel<kVectors>(product.panel, kStarts, i % kVectors);
    }
    if (kMayHaveDotProducts && dots) {
      SumIntegerTile<kRows, kVectors, kLanewise, true>(product, row, ahead, ahead_step, sums);
    } else {
      SumIntegerTile<kRows, kVectors, kLanewise, false>(product, row, ahead, ahead_step, sums);
    }
    FinishIntegerTile<kRows, kVectors, kLanewise>(product, epilogue, row, sums);
  }
}

// One or two last rows are quicker alone than in a tile that is mostly waste.
template <int kVectors>
void MultiplyIntegerPanel(bool dots, const IntegerProduct& product,
                          const IntegerEpilogue& epilogue) {
  constexpr int kRows = kTileRows<kVectors>;
  const int64_t rows = product.rows, tiled = rows % kRows > 2 ? rows : rows - rows % kRows;
  if (tiled > 0) MultiplyTiles<kRows, kVectors, false>(dots, product, epilogue, 0, tiled);
  if (tiled < rows) MultiplyTiles<1, kVectors, false>(dots, product, epilogue, tiled, rows);
}

void MultiplyImpl(bool allows_dots, const IntegerProduct& product,
                  const IntegerEpilogue& epilogue) {
  const bool dots = UsesDotProducts(allows_dots);
  if (product.is_lanewise)
    return MultiplyTiles<8, 1, true>(dots, product, epilogue, 0, product.rows);
  if (product.columns <= kLanes) return MultiplyIntegerPanel<1>(dots, product, epilogue);
  if (product.columns <= 2 * kLanes) return MultiplyIntegerPanel<2>(dots, product, epilogue);
  MultiplyIntegerPanel<kPanelVectors>(dots, product, epilogue);
}

}  // namespace
}  // namespace scull::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scull::simd {
namespace {

HWY_EXPORT(FormatImpl);
HWY_EXPORT(StageImpl);
HWY_EXPORT(InterleaveImpl);
HWY_EXPORT(MultiplyImpl);

bool allows_dots = true;

}  // namespace

void ForbidDotProductsForTest(bool forbids) { allows_dots = !forbids; }

WordFormat CurrentWordFormat() { return HWY_DYNAMIC_DISPATCH(FormatImpl)(allows_dots); }

void StageLevels(const int8_t* levels, int64_t count, std::byte* out) {
  HWY_DYNAMIC_DISPATCH(StageImpl)(allows_dots, levels, count, out);
}

void InterleaveLevels(const int8_t* const (&rows)[4], int64_t count, std::byte* out) {
  HWY_DYNAMIC_DISPATCH(InterleaveImpl)(allows_dots, rows, count, out);
}

QuickRounding::QuickRounding(const Rounding& rounding, float floor, float ceiling) {
  if (!rounding) return;
  factor = rounding.ties_to_even ? rounding.factor : std::nextafter(rounding.factor, kInfinity);
  low = std::clamp(floor, rounding.lowest / factor, rounding.highest / factor);
  high = std::clamp(ceiling, rounding.lowest / factor, rounding.highest / factor);
  step = rounding.step;
}

void Multiply(const IntegerProduct& product, const IntegerEpilogue& epilogue) {
  HWY_DYNAMIC_DISPATCH(MultiplyImpl)(allows_dots, product, epilogue);
}

}  // namespace scull::simd
#endif
