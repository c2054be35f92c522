#include "kernels/cpu/simd/gemm.h"

#include "kernels/cpu/simd/elementwise.h"
#include "kernels/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/gemm.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/vector_inl.h"

HWY_BEFORE_NAMESPACE();
namespace scull::simd::HWY_NAMESPACE {
namespace {

enum class Addressing { kPlain, kOffsets, kPieces };

// As many rows as leave registers for one row of the panel and one element of A.
template <int kVectors>
constexpr int kTileRows = kRegisters == 32 || kVectors == 1 ? 8 : 12 / kVectors;

// The functions below take a Gemm that describes one panel, over one block of the depth.

// Finishes a row that is not part of a whole tile.
HWY_NOINLINE void FinishRow(const Gemm& panel, int64_t row, const float* sums) {
  const float* residual = panel.epilogue.residual;
  for (int64_t i = 0; i < panel.columns; i += kLanes) {
    const int64_t at = row * panel.c_stride + i, left = panel.columns - i;
    Vector value[1] = {Read(sums + i)};
    if (residual) value[0] = hn::Add(value[0], ReadUpTo(residual + at, left));
    ActivateRegisters(panel.epilogue.activation, value);
    WriteUpTo(value[0], panel.c + at, left);
  }
}

// How many rows may be written as whole vectors. If C is dense and narrower than the panel, a row
// may run over into the next ones, which are written later, unless they hold sums so far.
HWY_INLINE int64_t WholeRows(const Gemm& panel, int64_t width) {
  if (panel.columns == width) return panel.rows;
  if (panel.columns != panel.c_stride || panel.epilogue.residual == panel.c) return 0;
  return panel.rows - (width - 1) / panel.columns;
}

template <int kRows, int kVectors>
HWY_INLINE void FinishTile(const Gemm& panel, int64_t row, int64_t whole_rows,
                           Vector (&sums)[kRows * kVectors]) {
  const int64_t stride = panel.c_stride;
  if (HWY_UNLIKELY(row + kRows > whole_rows)) {
    HWY_ALIGN float spilled[kRows * kVectors * kLanes];
    SCULL_UNROLL for (int i = 0; i < kRows * kVectors; ++i) Write(sums[i], spilled + i * kLanes);
    for (int64_t r = 0; r < kRows && row + r < panel.rows; ++r) {
      FinishRow(panel, row + r, spilled + r * kVectors * kLanes);
    }
    return;
  }
  if (panel.epilogue.residual) {
    const float* residual = panel.epilogue.residual + row * stride;
    SCULL_UNROLL for (int i = 0; i < kRows * kVectors; ++i) {
      sums[i] = hn::Add(sums[i], Read(residual + i / kVectors * stride + i % kVectors * kLanes));
    }
  }
  ActivateRegisters(panel.epilogue.activation, sums);
  float* c = panel.c + row * stride;
  SCULL_UNROLL for (int i = 0; i < kRows * kVectors; ++i) {
    Write(sums[i], c + i / kVectors * stride + i % kVectors * kLanes);
  }
}

// Where the rows of a tile start. A tile that hangs over the end repeats the last row.
template <int kRows>
HWY_INLINE void FindRows(const Gemm& panel, bool in_pieces, int64_t row, int64_t piece,
                         const float* (&a)[kRows]) {
  if (in_pieces) {
    const float* const* pieces = panel.pieces + piece * RoundUp(panel.rows, kRowStep) + row;
    SCULL_UNROLL for (int r = 0; r < kRows; ++r) a[r] = pieces[r] + panel.piece_offset;
    return;
  }
  a[0] = panel.a + row * panel.a_stride;
  if (HWY_LIKELY(row + kRows <= panel.rows)) {
    SCULL_UNROLL for (int r = 1; r < kRows; ++r) a[r] = a[r - 1] + panel.a_stride;
  } else {
    SCULL_UNROLL for (int r = 1; r < kRows; ++r) {
      a[r] = a[r - 1] + (row + r < panel.rows ? panel.a_stride : 0);
    }
  }
}

// Adds the outer product of column `k` of the tile's rows and one row of the panel.
template <int kRows, int kVectors>
HWY_INLINE void Accumulate(const float* const (&a)[kRows], int64_t k, const float* b,
                           Vector (&sums)[kRows * kVectors]) {
  Vector weights[kVectors];
  SCULL_UNROLL for (int v = 0; v < kVectors; ++v) weights[v] = Read(b + v * kLanes);
  SCULL_UNROLL for (int r = 0; r < kRows; ++r) {
    const Vector x = Splat(a[r][k]);
    SCULL_UNROLL for (int v = 0; v < kVectors; ++v) {
      AddProduct(x, weights[v], sums[r * kVectors + v]);
    }
  }
}

// A lone row has too few sums to hide the latency of addition, so it keeps four sets of them.
template <int kVectors>
HWY_NOINLINE void MultiplyRow(const Gemm& panel, int64_t row, const float* bias) {
  constexpr int64_t kWidth = kVectors * kLanes;
  const float* const a[1] = {panel.a + row * panel.a_stride};
  Vector sums[4][kVectors];
  SCULL_UNROLL for (int i = 0; i < 4 * kVectors; ++i) {
    sums[i / kVectors][i % kVectors] = i < kVectors ? Read(bias + i * kLanes) : Zeros();
  }
  int64_t k = 0;
  for (; k + 4 <= panel.depth; k += 4) {
    SCULL_UNROLL for (int i = 0; i < 4; ++i) {
      Accumulate<1, kVectors>(a, k + i, panel.b + (k + i) * kWidth, sums[i]);
    }
  }
  for (; k < panel.depth; ++k) Accumulate<1, kVectors>(a, k, panel.b + k * kWidth, sums[0]);
  HWY_ALIGN float total[kWidth];
  SCULL_UNROLL for (int v = 0; v < kVectors; ++v) {
    Write(hn::Add(hn::Add(sums[0][v], sums[1][v]), hn::Add(sums[2][v], sums[3][v])),
          total + v * kLanes);
  }
  FinishRow(panel, row, total);
}

// A shallow product spends little time on a tile, and would then wait for its lines of C.
constexpr int64_t kShallow = 256;

template <int kRows, int kVectors>
HWY_INLINE void FetchTileAhead(const Gemm& panel, int64_t row) {
  const uintptr_t pitch = panel.c_stride * sizeof(float);
  for (const float* matrix : {static_cast<const float*>(panel.c), panel.epilogue.residual}) {
    if (!matrix) continue;
    uintptr_t at = reinterpret_cast<uintptr_t>(matrix) + row * pitch;
    SCULL_UNROLL for (int r = 0; r < kRows; ++r, at += pitch) {
      SCULL_UNROLL for (int64_t i = 0; i < kVectors * kLanes; i += kMaxLanes)
          Prefetch(at + i * sizeof(float));
    }
  }
}

template <int kVectors, Addressing kAddressing>
HWY_NOINLINE void MultiplyPanel(const Gemm& panel) {
  constexpr int kRows = kTileRows<kVectors>;
  constexpr int64_t kWidth = kVectors * kLanes;
  HWY_ALIGN float bias[kWidth];
  for (int64_t i = 0; i < kWidth; i += kLanes) {
    const float* given = panel.epilogue.bias;
    Write(given ? ReadUpTo(given + i, panel.columns - i) : Zeros(), bias + i);
  }
  const int64_t piece_count = kAddressing == Addressing::kPieces ? panel.piece_count : 1;
  const int64_t length =
      kAddressing == Addressing::kPieces ? panel.depth / piece_count : panel.depth;
  const int64_t whole_rows = WholeRows(panel, kWidth);
  // Each tile fetches its share of the next panel, which may be as far away as main memory.
  uintptr_t ahead = reinterpret_cast<uintptr_t>(panel.next_b);
  const uint32_t tiles = static_cast<uint32_t>(CeilDiv(panel.rows, kRows));
  const uint32_t ahead_step = uint32_t{4 * kWidth * sizeof(float)} / tiles + 1;

  for (int64_t row = 0; row < panel.rows; row += kRows) {
    if (kAddressing == Addressing::kPlain && panel.rows - row <= kRows / 3 &&
        !panel.rounds_rows_alike) {
      for (; row < panel.rows; ++row) MultiplyRow<kVectors>(panel, row, bias);
      return;
    }
    if (panel.depth <= kShallow) FetchTileAhead<kRows, kVectors>(panel, row + kRows);
    Vector sums[kRows * kVectors];
    SCULL_UNROLL for (int i = 0; i < kRows * kVectors; ++i) {
      sums[i] = Read(bias + i % kVectors * kLanes);
    }
    const float* b = panel.b;
    int64_t piece = 0;
    do {
      const float* a[kRows];
      FindRows(panel, kAddressing == Addressing::kPieces, row, piece, a);
      int64_t k = 0;
      for (; kAddressing != Addressing::kOffsets && k + 4 <= length; k += 4) {
        Prefetch(ahead);
        for (uint32_t more = 64; HWY_UNLIKELY(more < ahead_step); more += 64)
          Prefetch(ahead + more);
        ahead += ahead_step;
        SCULL_UNROLL for (int i = 0; i < 4; ++i, b += kWidth) {
          Accumulate<kRows, kVectors>(a, k + i, b, sums);
        }
      }
      for (; k < length; ++k, b += kWidth) {
        Accumulate<kRows, kVectors>(a, kAddressing == Addressing::kOffsets ? panel.offsets[k] : k,
                                    b, sums);
      }
    } while (++piece < piece_count);
    FinishTile<kRows, kVectors>(panel, row, whole_rows, sums);
  }
}

// A single column would leave all lanes but one idle, so its vectors run along the depth.
void MultiplyColumn(const Gemm& gemm) {
  constexpr int kRows = 4;
  const int64_t length = gemm.depth / gemm.piece_count;
  for (int64_t row = 0; row < gemm.rows; row += kRows) {
    Vector sums[kRows] = {Zeros(), Zeros(), Zeros(), Zeros()};
    for (int64_t piece = 0; piece < gemm.piece_count; ++piece) {
      const float* a[kRows];
      FindRows(gemm, gemm.pieces != nullptr, row, piece, a);
      for (int64_t k = 0; k < length; k += kLanes) {
        const Vector weights = ReadUpTo(gemm.b + piece * length + k, length - k);
        SCULL_UNROLL for (int r = 0; r < kRows; ++r) {
          sums[r] = hn::MulAdd(ReadUpTo(a[r] + k, length - k), weights, sums[r]);
        }
      }
    }
    SCULL_UNROLL for (int r = 0; r < kRows; ++r) {
      if (row + r >= gemm.rows) break;
      const int64_t at = (row + r) * gemm.c_stride;
      const auto& [bias, residual, slopes, activation] = gemm.epilogue;
      gemm.c[at] = Sum(sums[r]) + (bias ? *bias : 0) + (residual ? residual[at] : 0);
    }
  }
  if (gemm.epilogue.activation.is_identity()) return;
  Activate(gemm.epilogue.activation, gemm.epilogue.slopes, gemm.c, gemm.c, gemm.rows, 1,
           gemm.c_stride);
}

template <int kVectors>
HWY_INLINE void MultiplyPanel(const Gemm& panel) {
  if (panel.pieces) return MultiplyPanel<kVectors, Addressing::kPieces>(panel);
  if (panel.offsets) return MultiplyPanel<kVectors, Addressing::kOffsets>(panel);
  MultiplyPanel<kVectors, Addressing::kPlain>(panel);
}

// The depth is cut into blocks so that the rows of A stay in the L2 cache while the panels pass.
HWY_INLINE int64_t DepthBlock(const Gemm& gemm) {
  constexpr int64_t kPreferred = 384;
  const bool has_few_rows = gemm.rows <= 2 && !gemm.rounds_rows_alike;
  if (gemm.depth <= kPreferred || gemm.offsets || has_few_rows) return gemm.depth;
  return EvenBlock(gemm.depth, kPreferred, gemm.pieces ? gemm.depth / gemm.piece_count : 16, 1);
}

void MultiplyImpl(const Gemm& gemm, int64_t first_panel, int64_t end_panel) {
  if (gemm.columns == 1) return MultiplyColumn(gemm);
  const Panels panels(gemm.columns, kLanes);
  const int64_t block = DepthBlock(gemm);
  Gemm panel = gemm;
  for (int64_t k = 0; k < gemm.depth; k += block) {
    const bool last_block = k + block >= gemm.depth;
    panel.depth = std::min(block, gemm.depth - k);
    if (gemm.pieces) {
      const int64_t length = gemm.depth / gemm.piece_count;
      panel.pieces = gemm.pieces + k / length * RoundUp(gemm.rows, kRowStep);
      panel.piece_count = panel.depth / length;
    } else {
      panel.a = gemm.a + k;
    }
    for (int64_t p = first_panel; p < end_panel; ++p) {
      const int64_t start = panels.start(p), width = panels.width(p);
      panel.columns = std::min(width, gemm.columns - start);
      panel.b = gemm.b + start * gemm.depth + k * width;
      if (p + 1 < end_panel) {
        panel.next_b = gemm.b + (start + width) * gemm.depth + k * panels.width(p + 1);
      } else if (!last_block) {
        panel.next_b = gemm.b + panels.start(first_panel) * gemm.depth +
                       (k + block) * panels.width(first_panel);
      } else {
        panel.next_b = gemm.next_b ? gemm.next_b : panel.b;
      }
      panel.c = gemm.c + start;
      panel.epilogue = gemm.epilogue.At(start, start);
      if (k > 0) {  // carry on from the sums so far
        panel.epilogue.bias = nullptr;
        panel.epilogue.residual = panel.c;
      }
      if (!last_block) panel.epilogue.activation = {};

      if (width == 3 * kLanes) {
        MultiplyPanel<3>(panel);
      } else if (width == 2 * kLanes) {
        MultiplyPanel<2>(panel);
      } else {
        MultiplyPanel<1>(panel);
      }
      if (!RunsInRegisters(panel.epilogue.activation)) {
        Activate(panel.epilogue.activation, panel.epilogue.slopes, panel.c, panel.c, panel.rows,
                 panel.columns, panel.c_stride);
      }
    }
  }
}

int64_t LanesImpl() { return kLanes; }

}  // namespace
}  // namespace scull::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scull::simd {

HWY_EXPORT(MultiplyImpl);
HWY_EXPORT(LanesImpl);

Panels::Panels(int64_t columns) : Panels(columns, HWY_DYNAMIC_DISPATCH(LanesImpl)()) {}

Blocks::Blocks(int64_t total_rows, int64_t depth, int64_t columns, int threads)
    : total_rows(total_rows), panels(Panels(columns).count()) {
  parts = columns > total_rows ? std::min<int64_t>(threads, panels) : 1;
  // With enough rows for the other threads, the parts should leave none of them idle.
  while (total_rows >= kRowStep * CeilDiv(threads, parts) && threads % parts != 0) --parts;
  // Small weights stay in cache, and small blocks then keep A and C there too. Large weights are
  // read again for each block.
  const int64_t preferred = depth * columns <= 32768 ? 192 : 288;
  rows = EvenBlock(total_rows, preferred, kRowStep / 2, threads / parts);
  row_blocks = CeilDiv(total_rows, rows);
}

void Multiply(const Gemm& gemm, int64_t first_panel, int64_t end_panel) {
  HWY_DYNAMIC_DISPATCH(MultiplyImpl)(gemm, first_panel, end_panel);
}

}  // namespace scull::simd
#endif
