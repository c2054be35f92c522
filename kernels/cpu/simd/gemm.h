// The matrix product behind every dense layer: C = epilogue(A * B), with B packed.
//
// Packing cuts B into panels of one to three vectors' worth of columns and stores each panel row
// after row, so the inner loop reads it in order. The layout follows the vector width: a packed
// matrix is only good for the target that packed it.
#pragma once

#include <algorithm>

#include "kernels/cpu/simd/common.h"

namespace scull::simd {

// A multiple of the height of every register tile.
inline constexpr int64_t kRowStep = 24;

// How the columns of a matrix are divided into panels.
class Panels {
 public:
  explicit Panels(int64_t columns);
  // A single column is stored as it is, and multiplied by dot products.
  Panels(int64_t columns, int64_t lanes)
      : lanes_(columns == 1 ? 1 : lanes), vectors_(CeilDiv(columns, lanes_)) {}

  int64_t count() const { return CeilDiv(vectors_, 3); }
  int64_t padded_columns() const { return vectors_ * lanes_; }
  int64_t width(int64_t panel) const { return start(panel + 1) - start(panel); }
  // Panels are three vectors wide, except that four last vectors make two and two.
  int64_t start(int64_t panel) const {
    if (panel > 0 && 3 * panel + 1 == vectors_) return (vectors_ - 2) * lanes_;
    return std::min(3 * panel, vectors_) * lanes_;
  }

 private:
  int64_t lanes_, vectors_;
};

// A has `rows` rows of `depth` floats, found in one of three ways.
struct Gemm {
  int64_t rows = 0, depth = 0, columns = 0;

  // Plainly: A[m][k] = a[m * a_stride + k].
  const float* a = nullptr;
  int64_t a_stride = 0;
  // With `offsets`: A[m][k] = a[m * a_stride + offsets[k]].
  const int32_t* offsets = nullptr;
  // With `pieces`: each row is `piece_count` runs of equal length, and run p of row m starts at
  // pieces[p * RoundUp(rows, kRowStep) + m] + piece_offset. Spare entries must be readable too.
  const float* const* pieces = nullptr;
  int64_t piece_count = 1, piece_offset = 0;

  const float* b = nullptr;
  const float* next_b = nullptr;  // the matrix that will be used next, to be fetched meanwhile
  float* c = nullptr;
  int64_t c_stride = 0;
  Epilogue epilogue;

  // A few rows are normally summed in a quicker order, which rounds differently. This forbids it.
  bool rounds_rows_alike = false;
};

// Computes the columns of panels [first_panel, end_panel). No size may be zero.
void Multiply(const Gemm& gemm, int64_t first_panel, int64_t end_panel);
inline void Multiply(const Gemm& gemm) { Multiply(gemm, 0, Panels(gemm.columns).count()); }

// Divides a product into tasks: blocks of rows that suit the caches, and where there are few rows,
// parts of the panels, so that each thread reads only its share of B.
struct Blocks {
  Blocks(int64_t total_rows, int64_t depth, int64_t columns, int threads);

  struct Block {
    int64_t row, rows, first_panel, end_panel;
  };
  int64_t count() const { return row_blocks * parts; }
  Block operator[](int64_t task) const {
    const int64_t part = task / row_blocks, row = task % row_blocks * rows;
    return {row, std::min(rows, total_rows - row), panels * part / parts,
            panels * (part + 1) / parts};
  }

  int64_t total_rows, panels, parts, rows, row_blocks;
};

}  // namespace scull::simd
