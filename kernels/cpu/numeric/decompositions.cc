#include "kernels/cpu/numeric/decompositions.h"

// A host that links Scull statically may have an Eigen of another version or alignment.
#define Eigen ScullEigen
#define EIGEN_MPL2_ONLY

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>
#include <cfloat>

#include "framework/core/error.h"

namespace scull {
namespace {

// Every other type of operand would instantiate Eigen's products and solvers again.
template <typename S>
using Dense = Eigen::Matrix<S, Eigen::Dynamic, Eigen::Dynamic>;

template <typename S>
Dense<S> ToEigen(const Matrix<S>& x, double divisor = 1) {
  Dense<S> dense(x.rows, x.columns);
  for (int64_t i = 0; i < x.rows; ++i) {
    for (int64_t j = 0; j < x.columns; ++j) dense(i, j) = x(i, j) / divisor;
  }
  return dense;
}

template <typename S>
Matrix<S> FromEigen(const Dense<S>& dense) {
  Matrix<S> x(dense.rows(), dense.cols());
  for (int64_t i = 0; i < x.rows; ++i) {
    for (int64_t j = 0; j < x.columns; ++j) x(i, j) = dense(i, j);
  }
  return x;
}

template <typename S>
std::vector<S> Times(const Eigen::Matrix<S, Eigen::Dynamic, 1>& values, double factor) {
  std::vector<S> products(values.data(), values.data() + values.size());
  for (S& product : products) product *= factor;
  return products;
}

// A power of two near the largest entry. Dividing by it is exact, and keeps squares in range.
template <typename S>
double ScaleOf(const Matrix<S>& x) {
  double largest = 0;
  for (const S entry : x.entries) largest = std::max(largest, std::abs(entry));
  return largest > 0 && std::isfinite(largest) ? std::ldexp(1.0, std::ilogb(largest)) : 1;
}

void CheckConverged(Eigen::ComputationInfo info) {
  SCULL_ENFORCE(info == Eigen::Success, "the eigenvalues of a matrix did not converge");
}

// Columns whose product with x has nearly orthogonal columns, the longest first.
template <typename S>
Matrix<S> RoughRightVectors(const Matrix<S>& x) {
  const Matrix<S> gram = Decompose<S>::Product(x.Adjoint(), x);
  Matrix<S> vectors = Decompose<S>::Hermitian(gram, Basis::kThin).vectors;
  for (int64_t i = 0; i < vectors.rows; ++i) std::ranges::reverse(vectors.row(i));
  return vectors;
}

// Jacobi's method is accurate and quick to compile, but slow unless the matrix is nearly diagonal.
// Two unitary steps make it so, and cost no accuracy: x * rough = Q * R.
template <typename S>
SvdFactors<S> SvdOfTall(Matrix<S> x, Basis basis) {
  constexpr int64_t kFewColumns = 8;
  const int64_t n = x.columns;
  const double scale = ScaleOf(x);
  for (S& entry : x.entries) entry /= scale;
  const Matrix<S> rough = n > kFewColumns ? RoughRightVectors(x) : Matrix<S>::Identity(n, n);
  auto [q, r] = Decompose<S>::Qr(Decompose<S>::Product(x, rough), basis);
  r.entries.resize(n * n);  // any further rows are zero
  r.rows = n;

  const unsigned wanted = basis == Basis::kNone ? 0 : Eigen::ComputeFullU | Eigen::ComputeFullV;
  const Eigen::JacobiSVD<Dense<S>, Eigen::NoQRPreconditioner> jacobi(ToEigen(r), wanted);
  SvdFactors<S> svd{.values = Times(jacobi.singularValues(), scale)};
  if (basis == Basis::kNone) return svd;

  // Only the first n columns of Q turn.
  Matrix<S> thin(q.rows, n);
  for (int64_t i = 0; i < q.rows; ++i) std::ranges::copy(q.row(i).first(n), thin.row(i).begin());
  thin = Decompose<S>::Product(thin, FromEigen(jacobi.matrixU()));
  for (int64_t i = 0; i < q.rows; ++i) std::ranges::copy(thin.row(i), q.row(i).begin());
  svd.u = std::move(q);
  svd.vh = Decompose<S>::Product(rough, FromEigen(jacobi.matrixV())).Adjoint();
  return svd;
}

// Makes each row about as long as its column, by x = D^-1 x D, and returns the diagonal of D. The
// eigenvalues stay, exactly, but are no longer lost in the rounding of a few huge entries.
template <typename S>
std::vector<double> Balance(Matrix<S>& x) {
  constexpr int kMostSweeps = 64, kMostExponent = 400;
  std::vector<int> exponents(x.rows);
  bool has_changed = true;
  for (int sweep = 0; has_changed && sweep < kMostSweeps; ++sweep) {
    has_changed = false;
    for (int64_t i = 0; i < x.rows; ++i) {
      double row = 0, column = 0;
      for (int64_t j = 0; j < x.rows; ++j) {
        row += std::abs(x(i, j));
        column += std::abs(x(j, i));
      }
      if (!std::isnormal(row) || !std::isnormal(column)) continue;
      const int step = (std::ilogb(row) - std::ilogb(column)) / 2;
      const double factor = std::ldexp(1.0, step);
      if (std::abs(exponents[i] + step) > kMostExponent ||
          column * factor + row / factor >= 0.95 * (column + row)) {
        continue;
      }
      for (int64_t j = 0; j < x.rows; ++j) {
        if (j == i) continue;
        x(i, j) /= factor;
        x(j, i) *= factor;
      }
      exponents[i] += step;
      has_changed = true;
    }
  }
  std::vector<double> diagonal(x.rows);
  for (int64_t i = 0; i < x.rows; ++i) diagonal[i] = std::ldexp(1.0, exponents[i]);
  return diagonal;
}

using GeneralSystem = Eigensystem<WideComplex, WideComplex>;

// Eigen's own substitution overflows where values repeat, so this shrinks a vector as it grows.
Matrix<WideComplex> VectorsOfTriangle(const Dense<WideComplex>& t) {
  const double least_gap = DBL_EPSILON * std::max(t.cwiseAbs().maxCoeff(), 1e-100);
  Matrix<WideComplex> rows(t.rows(), t.rows());
  for (int64_t k = 0; k < t.rows(); ++k) {
    const std::span vector = rows.row(k);
    vector[k] = 1;
    for (int64_t i = k - 1; i >= 0; --i) {
      for (int64_t j = i + 1; j <= k; ++j) vector[i] += t(i, j) * vector[j];
      const WideComplex gap = t(k, k) - t(i, i);
      vector[i] /= std::abs(gap) < least_gap ? least_gap : gap;
      if (const double size = std::abs(vector[i]); size > 1) {
        for (WideComplex& entry : vector) entry /= size;
      }
    }
  }
  return rows.Transposed();
}

GeneralSystem SolveGeneral(const Matrix<WideComplex>& x, bool wants_vectors) {
  const Eigen::ComplexSchur<Dense<WideComplex>> schur(ToEigen(x), wants_vectors);
  CheckConverged(schur.info());
  GeneralSystem system;
  for (int64_t i = 0; i < x.rows; ++i) system.values.push_back(schur.matrixT()(i, i));
  if (!wants_vectors) return system;
  system.vectors = Decompose<WideComplex>::Product(FromEigen(schur.matrixU()),
                                                   VectorsOfTriangle(schur.matrixT()));
  return system;
}

// The real solver gives values that are exactly real, or exact conjugates, but its shifts can
// stall.
GeneralSystem SolveGeneral(const Matrix<double>& x, bool wants_vectors) {
  const Eigen::EigenSolver<Dense<double>> solver(ToEigen(x), wants_vectors);
  if (solver.info() == Eigen::Success) {
    GeneralSystem system{.values = Times(solver.eigenvalues(), 1)};
    if (wants_vectors) system.vectors = FromEigen<WideComplex>(solver.eigenvectors());
    if (system.vectors.IsFinite()) return system;
  }
  Matrix<WideComplex> widened(x.rows, x.columns);
  std::ranges::copy(x.entries, widened.entries.begin());
  return SolveGeneral(widened, wants_vectors);
}

// Undoes Balance, and gives each column the length 1.
void Unbalance(const std::vector<double>& diagonal, Matrix<WideComplex>& vectors) {
  for (int64_t j = 0; j < vectors.columns; ++j) {
    double length = 0;
    for (int64_t i = 0; i < vectors.rows; ++i) {
      length = std::hypot(length, std::abs(vectors(i, j) *= diagonal[i]));
    }
    for (int64_t i = 0; i < vectors.rows; ++i) vectors(i, j) /= length;
  }
}

// As LAPACK does. A real vector keeps its sign.
void MakeLargestEntriesReal(Matrix<WideComplex>& vectors) {
  for (int64_t j = 0; j < vectors.columns; ++j) {
    int64_t largest = 0;
    for (int64_t i = 1; i < vectors.rows; ++i) {
      if (std::norm(vectors(i, j)) > std::norm(vectors(largest, j))) largest = i;
    }
    const WideComplex entry = vectors(largest, j);
    if (entry.imag() == 0) continue;
    const WideComplex turn = std::conj(entry) / std::abs(entry);
    for (int64_t i = 0; i < vectors.rows; ++i) vectors(i, j) *= turn;
    vectors(largest, j).imag(0);
  }
}

}  // namespace

template <typename S>
Matrix<S> Decompose<S>::Product(const Matrix<S>& a, const Matrix<S>& b) {
  Matrix<S> product(a.rows, b.columns);
  if (a.entries.empty() || b.entries.empty()) return product;
  // Eigen reads row-major entries as the transpose.
  using Operand = Eigen::Map<const Dense<S>>;
  Eigen::Map<Dense<S>>(product.entries.data(), b.columns, a.rows).noalias() +=
      Operand(b.entries.data(), b.columns, b.rows) * Operand(a.entries.data(), a.columns, a.rows);
  return product;
}

template <typename S>
QrFactors<S> Decompose<S>::Qr(const Matrix<S>& x, Basis basis) {
  const int64_t inner = basis == Basis::kFull ? x.rows : std::min(x.rows, x.columns);
  QrFactors<S> factors{.r = Matrix<S>(inner, x.columns)};
  if (basis != Basis::kNone) factors.q = Matrix<S>::Identity(x.rows, inner);
  if (x.entries.empty()) return factors;

  const double scale = ScaleOf(x);
  const Eigen::HouseholderQR<Dense<S>> qr(ToEigen(x, scale));
  for (int64_t i = 0; i < inner; ++i) {
    for (int64_t j = i; j < x.columns; ++j) factors.r(i, j) = qr.matrixQR()(i, j) * scale;
  }
  if (basis == Basis::kNone) return factors;
  Dense<S> q = ToEigen(factors.q);
  q.applyOnTheLeft(qr.householderQ());
  factors.q = FromEigen(q);
  return factors;
}

template <typename S>
SvdFactors<S> Decompose<S>::Svd(const Matrix<S>& x, Basis basis) {
  SCULL_ENFORCE(x.IsFinite(), "a matrix holds NaN or infinity");
  if (x.entries.empty() && basis == Basis::kFull) {
    return {Matrix<S>::Identity(x.rows, x.rows), {}, Matrix<S>::Identity(x.columns, x.columns)};
  }
  if (x.entries.empty()) return {Matrix<S>(x.rows, 0), {}, Matrix<S>(0, x.columns)};
  if (x.rows >= x.columns) return SvdOfTall(x, basis);
  const SvdFactors<S> turned = SvdOfTall(x.Adjoint(), basis);
  return {turned.vh.Adjoint(), turned.values, turned.u.Adjoint()};
}

template <typename S>
Eigensystem<double, S> Decompose<S>::Hermitian(const Matrix<S>& x, Basis basis) {
  if (x.entries.empty()) return {};
  Matrix<S> lower = x;
  for (int64_t i = 0; i < x.rows; ++i) {
    std::ranges::fill(lower.row(i).subspan(i), S());
    lower(i, i) = std::real(x(i, i));
  }
  if (!lower.IsFinite()) {
    std::ranges::fill(lower.entries, S(NAN));
    return {std::vector<double>(x.rows, NAN), lower};
  }
  const bool wants_vectors = basis != Basis::kNone;
  const Eigen::SelfAdjointEigenSolver<Dense<S>> solver(
      ToEigen(lower), wants_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  CheckConverged(solver.info());
  return {Times(solver.eigenvalues(), 1),
          wants_vectors ? FromEigen(solver.eigenvectors()) : Matrix<S>()};
}

template <typename S>
Eigensystem<WideComplex, WideComplex> Decompose<S>::General(const Matrix<S>& x, Basis basis) {
  SCULL_ENFORCE(x.IsFinite(), "a matrix holds NaN or infinity");
  if (x.entries.empty()) return {};
  Matrix<S> balanced = x;
  const std::vector<double> diagonal = Balance(balanced);
  const double scale = ScaleOf(balanced);
  for (S& entry : balanced.entries) entry /= scale;
  GeneralSystem system = SolveGeneral(balanced, basis != Basis::kNone);
  for (WideComplex& value : system.values) value *= scale;
  Unbalance(diagonal, system.vectors);
  MakeLargestEntriesReal(system.vectors);
  return system;
}

template struct Decompose<double>;
template struct Decompose<WideComplex>;

}  // namespace scull
