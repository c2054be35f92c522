#include "kernels/cpu/numeric/decompositions.h"

// A host that links Scull statically may have an Eigen of another version or alignment.
#define Eigen ScullEigen
#define EIGEN_MPL2_ONLY

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>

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
  // The real solver gives values that are exactly real, or exact conjugates.
  using Solver = std::conditional_t<std::is_same_v<S, double>, Eigen::EigenSolver<Dense<S>>,
                                    Eigen::ComplexEigenSolver<Dense<S>>>;
  const double scale = ScaleOf(x);
  const Solver solver(ToEigen(x, scale), basis != Basis::kNone);
  CheckConverged(solver.info());
  Eigensystem<WideComplex, WideComplex> system{.values = Times(solver.eigenvalues(), scale)};
  if (basis != Basis::kNone) system.vectors = FromEigen<WideComplex>(solver.eigenvectors());
  MakeLargestEntriesReal(system.vectors);
  return system;
}

template struct Decompose<double>;
template struct Decompose<WideComplex>;

}  // namespace scull
