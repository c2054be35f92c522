#pragma once

// The solvers work on one matrix at a time, in double precision, whatever the tensor's dtype. So
// each exists for two kinds of entry S: double and WideComplex.

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <span>
#include <vector>

namespace scull {

using WideComplex = std::complex<double>;

inline double ConjugateOf(double entry) { return entry; }
inline WideComplex ConjugateOf(WideComplex entry) { return std::conj(entry); }

template <typename S>
struct Matrix {
  Matrix() = default;
  Matrix(int64_t height, int64_t width) : rows(height), columns(width), entries(height * width) {}

  static Matrix Identity(int64_t height, int64_t width) {
    Matrix identity(height, width);
    for (int64_t i = 0; i < std::min(height, width); ++i) identity(i, i) = 1;
    return identity;
  }

  S& operator()(int64_t i, int64_t j) { return entries[i * columns + j]; }
  S operator()(int64_t i, int64_t j) const { return entries[i * columns + j]; }
  std::span<S> row(int64_t i) { return std::span(entries).subspan(i * columns, columns); }

  Matrix Transposed() const {
    Matrix result(columns, rows);
    for (int64_t at = 0; at < std::ssize(entries); ++at) {
      result(at % columns, at / columns) = entries[at];
    }
    return result;
  }

  // The conjugate transpose.
  Matrix Adjoint() const {
    Matrix result = Transposed();
    for (S& entry : result.entries) entry = ConjugateOf(entry);
    return result;
  }

  bool IsFinite() const {
    return std::ranges::all_of(entries, [](S entry) {
      return std::isfinite(std::real(entry)) && std::isfinite(std::imag(entry));
    });
  }

  int64_t rows = 0, columns = 0;
  std::vector<S> entries;  // row-major
};

}  // namespace scull
