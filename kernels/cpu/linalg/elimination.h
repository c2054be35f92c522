#pragma once

// Gaussian elimination. Eigen's takes only square matrices, and picks complex pivots unlike LAPACK.

#include "kernels/cpu/numeric/matrix.h"

namespace scull {

struct Pivoting {
  std::vector<int32_t> pivots;  // step k swapped row k with this one, counted from 1
  int32_t first_zero = 0;       // the step, from 1, that found no pivot; 0 if none
};

// Leaves U on and above the diagonal, and below it L, whose own diagonal is all ones.
template <typename S>
Pivoting Eliminate(Matrix<S>& x) {
  const auto size_of = [](S entry) {
    return std::abs(std::real(entry)) + std::abs(std::imag(entry));
  };
  Pivoting pivoting;
  for (int64_t k = 0; k < std::min(x.rows, x.columns); ++k) {
    int64_t best = k;
    for (int64_t i = k + 1; i < x.rows; ++i) {
      if (size_of(x(i, k)) > size_of(x(best, k))) best = i;
    }
    pivoting.pivots.push_back(static_cast<int32_t>(best + 1));
    if (x(best, k) == S()) {
      if (pivoting.first_zero == 0) pivoting.first_zero = static_cast<int32_t>(k + 1);
      continue;
    }
    if (best != k) std::ranges::swap_ranges(x.row(k), x.row(best));
    const std::span<const S> above = x.row(k);
    for (int64_t i = k + 1; i < x.rows; ++i) {
      const std::span row = x.row(i);
      const S factor = row[k] /= above[k];
      for (size_t j = k + 1; j < row.size(); ++j) row[j] -= factor * above[j];
    }
  }
  return pivoting;
}

// Makes the swaps that the pivots list, or undoes them.
template <typename S>
void SwapRows(std::span<const int32_t> pivots, bool undo, Matrix<S>& x) {
  for (int64_t step = 0; step < std::ssize(pivots); ++step) {
    const int64_t k = undo ? std::ssize(pivots) - 1 - step : step;
    if (pivots[k] != k + 1) std::ranges::swap_ranges(x.row(k), x.row(pivots[k] - 1));
  }
}

struct Triangle {
  bool is_upper = false;
  bool has_unit_diagonal = false;
};

// Turns y into the solution of t * solution = y, reading one triangle of t.
template <typename S>
void Substitute(const Matrix<S>& t, Triangle triangle, Matrix<S>& y) {
  // It starts at the row that has one unknown.
  const auto row_at = [&](int64_t step) { return triangle.is_upper ? t.rows - 1 - step : step; };
  for (int64_t step = 0; step < t.rows; ++step) {
    const int64_t i = row_at(step);
    const std::span row = y.row(i);
    for (int64_t earlier = 0; earlier < step; ++earlier) {
      const S factor = t(i, row_at(earlier));
      const std::span<const S> known = y.row(row_at(earlier));
      for (size_t j = 0; j < row.size(); ++j) row[j] -= factor * known[j];
    }
    if (triangle.has_unit_diagonal) continue;
    for (S& entry : row) entry /= t(i, i);
  }
}

}  // namespace scull
