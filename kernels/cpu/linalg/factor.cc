#include <cmath>

#include "kernels/cpu/linalg/elimination.h"
#include "kernels/cpu/linalg/matrices.h"
#include "kernels/cpu/numeric/decompositions.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Cholesky(const Context& ctx, const DenseTensor& x, bool upper, DenseTensor* out) {
  const MatrixShape shape(x.dims());
  ctx.Alloc(out);
  ForEachMatrix(ctx, shape.count(), shape, [&](int64_t index) {
    Matrix<double> l = ReadMatrix<double>(x, index);
    if (upper) l = l.Transposed();
    for (int64_t i = 0; i < l.rows; ++i) {
      for (int64_t j = 0; j <= i; ++j) {
        double rest = l(i, j);
        for (int64_t k = 0; k < j; ++k) rest -= l(i, k) * l(j, k);
        SCULL_ENFORCE(j < i || rest > 0, "matrix ", index, " is not positive definite");
        l(i, j) = j < i ? rest / l(j, j) : std::sqrt(rest);
      }
      std::ranges::fill(l.row(i).subspan(i + 1), 0);
    }
    if (upper) l = l.Transposed();
    WriteEntries(l.entries, index, out);
  });
}

template <typename T, typename Context>
void Qr(const Context& ctx, const DenseTensor& x, std::string_view mode, DenseTensor* q,
        DenseTensor* r) {
  using S = WideOf<T>;
  const MatrixShape shape(x.dims());
  const Basis basis = mode == "r" ? Basis::kNone : mode == "reduced" ? Basis::kThin : Basis::kFull;
  for (DenseTensor* out : {q, r}) ctx.Alloc(out);
  ForEachMatrix(ctx, shape.count(), shape, [&](int64_t i) {
    const QrFactors<S> factors = Decompose<S>::Qr(ReadMatrix<S>(x, i), basis);
    WriteEntries(factors.q.entries, i, q);
    WriteEntries(factors.r.entries, i, r);
  });
}

template <typename T, typename Context>
void Lu(const Context& ctx, const DenseTensor& x, DenseTensor* out, DenseTensor* pivots,
        DenseTensor* infos) {
  const MatrixShape shape(x.dims());
  for (DenseTensor* tensor : {out, pivots, infos}) ctx.Alloc(tensor);
  ForEachMatrix(ctx, shape.count(), shape, [&](int64_t i) {
    auto matrix = ReadMatrix<WideOf<T>>(x, i);
    const Pivoting pivoting = Eliminate(matrix);
    WriteEntries(matrix.entries, i, out);
    std::ranges::copy(pivoting.pivots, pivots->data<int32_t>() + i * shape.diagonal());
    infos->data<int32_t>()[i] = pivoting.first_zero;
  });
}

// The outputs that were not asked for are empty.
template <typename T, typename Context>
void LuUnpack(const Context& ctx, const DenseTensor& x, const DenseTensor& pivots,
              DenseTensor* permutations, DenseTensor* lowers, DenseTensor* uppers) {
  using S = WideOf<T>;
  const MatrixShape shape(x.dims());
  for (DenseTensor* out : {permutations, lowers, uppers}) ctx.Alloc(out);
  ForEachMatrix(ctx, shape.count(), shape, [&](int64_t index) {
    if (permutations->numel() > 0) {
      auto permutation = Matrix<S>::Identity(shape.rows, shape.rows);
      SwapRows(ReadPivots(pivots, index, shape.rows), true, permutation);
      WriteEntries(permutation.entries, index, permutations);
    }
    if (lowers->numel() == 0) return;
    const Matrix<S> packed = ReadMatrix<S>(x, index);
    auto lower = Matrix<S>::Identity(shape.rows, shape.diagonal());
    Matrix<S> upper(shape.diagonal(), shape.columns);
    for (int64_t i = 0; i < shape.rows; ++i) {
      for (int64_t j = 0; j < shape.columns; ++j) (j < i ? lower : upper)(i, j) = packed(i, j);
    }
    WriteEntries(lower.entries, index, lowers);
    WriteEntries(upper.entries, index, uppers);
  });
}

// The size is also kept as a logarithm, which cannot overflow. A singular matrix has sign 0.
template <typename S>
struct Determinant {
  S sign = 1;
  double size = 1, logarithm = 0;
};

double SignOfPivot(double pivot) { return pivot < 0 ? -1 : 1; }
WideComplex SignOfPivot(WideComplex pivot) { return pivot / std::abs(pivot); }

template <typename S>
Determinant<S> DeterminantOf(const DenseTensor& x, int64_t index) {
  Matrix<S> lu = ReadMatrix<S>(x, index);
  const Pivoting pivoting = Eliminate(lu);
  if (pivoting.first_zero != 0) return {0, 0, -INFINITY};
  Determinant<S> determinant;
  for (int64_t k = 0; k < lu.rows; ++k) {
    determinant.sign *= SignOfPivot(pivoting.pivots[k] == k + 1 ? lu(k, k) : -lu(k, k));
    determinant.size *= std::abs(lu(k, k));
    determinant.logarithm += std::log(std::abs(lu(k, k)));
  }
  return determinant;
}

template <typename T, typename Context>
void Determinants(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  const MatrixShape shape(x.dims());
  ctx.Alloc(out);
  ForEachMatrix(ctx, shape.count(), shape, [&](int64_t i) {
    const auto determinant = DeterminantOf<WideOf<T>>(x, i);
    WriteEntries(std::vector{determinant.sign * determinant.size}, i, out);
  });
}

template <typename T, typename Context>
void StackedLogDeterminants(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  const MatrixShape shape(x.dims());
  ctx.Alloc(out);
  ForEachMatrix(ctx, shape.count(), shape, [&](int64_t i) {
    const auto determinant = DeterminantOf<WideOf<T>>(x, i);
    WriteEntries(std::vector{determinant.sign}, i, out);
    WriteEntries(std::vector<WideOf<T>>{determinant.logarithm}, shape.count() + i, out);
  });
}

template <typename T, typename Context>
void LogDeterminants(const Context& ctx, const DenseTensor& x, DenseTensor* signs,
                     DenseTensor* logarithms) {
  const MatrixShape shape(x.dims());
  for (DenseTensor* out : {signs, logarithms}) ctx.Alloc(out);
  ForEachMatrix(ctx, shape.count(), shape, [&](int64_t i) {
    const auto determinant = DeterminantOf<WideOf<T>>(x, i);
    WriteEntries(std::vector{determinant.sign}, i, signs);
    WriteEntries(std::vector{determinant.logarithm}, i, logarithms);
  });
}

}  // namespace

SCULL_REGISTER_KERNEL(cholesky, CPU, ALL_LAYOUT, Cholesky, SCULL_REALS);
SCULL_MATRIX_KERNEL(qr, Qr);
SCULL_MATRIX_KERNEL(lu, Lu);
SCULL_MATRIX_KERNEL(lu_unpack, LuUnpack);
SCULL_MATRIX_KERNEL(determinant, Determinants);
SCULL_MATRIX_KERNEL(slogdeterminant, StackedLogDeterminants);
SCULL_MATRIX_KERNEL(slogdet_v2, LogDeterminants);

}  // namespace scull
