#pragma once

// What Eigen does for us. It is slow to compile, so one file includes it, behind this interface.

#include "kernels/cpu/numeric/matrix.h"

namespace scull {

// How many columns the unitary factors of an [m, n] matrix have: none, min(m, n), or all.
enum class Basis { kNone, kThin, kFull };

template <typename S>
struct QrFactors {
  Matrix<S> q, r;
};

template <typename S>
struct SvdFactors {
  Matrix<S> u;
  std::vector<double> values;  // falling
  Matrix<S> vh;
};

// The vectors are columns of unit length.
template <typename Value, typename S>
struct Eigensystem {
  std::vector<Value> values;
  Matrix<S> vectors;
};

template <typename S>
struct Decompose {
  static Matrix<S> Product(const Matrix<S>& a, const Matrix<S>& b);

  // By Householder reflections, which gives the signs that LAPACK gives.
  static QrFactors<S> Qr(const Matrix<S>& x, Basis basis);

  // Throws unless every entry is finite.
  static SvdFactors<S> Svd(const Matrix<S>& x, Basis basis);

  // Reads the lower triangle, and gives NaN unless that is finite. The values rise.
  static Eigensystem<double, S> Hermitian(const Matrix<S>& x, Basis basis);

  // Throws unless every entry is finite. The largest entry of each vector is real.
  static Eigensystem<WideComplex, WideComplex> General(const Matrix<S>& x, Basis basis);
};

}  // namespace scull
