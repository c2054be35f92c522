#include "kernels/common/gemm.h"
#include "kernels/cpu/linalg/elimination.h"
#include "kernels/cpu/linalg/matrices.h"

namespace scull {
namespace {

// Calls `solve(index, matrix, right_side)` on each system, where `index` is that of its matrix, and
// writes out what the right side has become. The two batches broadcast.
template <typename S>
void SolveEach(const CPUContext& ctx, const DenseTensor& x, const DenseTensor& y, DenseTensor* out,
               FunctionRef<void(int64_t, Matrix<S>&, Matrix<S>&)> solve) {
  const MatrixShape shape(x.dims());
  const int y_axes = out->rank() < x.rank() ? 1 : 2;  // a right side is a vector or a matrix
  const int64_t columns = y_axes == 1 ? 1 : y.dims().at(-1);
  const DDim batch = out->dims().Slice(0, out->rank() - y_axes);
  const DDim y_batch = y.dims().Slice(0, y.rank() - y_axes);
  const StridedSpace<2> operands(
      batch, {BroadcastStrides(shape.batch, batch), BroadcastStrides(y_batch, batch)});
  ctx.Alloc(out);
  ForEachMatrix(ctx, batch.Product(), shape, [&](int64_t system) {
    const Offsets<2> at = operands.At(system);
    Matrix<S> matrix = ReadMatrix<S>(x, at[0]);
    Matrix<S> right_side = ReadMatrix<S>(y, at[1], shape.rows, columns);
    solve(at[0], matrix, right_side);
    WriteEntries(right_side.entries, system, out);
  });
}

template <typename S>
void SolveFactored(const Matrix<S>& lu, std::span<const int32_t> pivots, Matrix<S>& y) {
  SwapRows(pivots, false, y);
  Substitute(lu, {.has_unit_diagonal = true}, y);
  Substitute(lu, {.is_upper = true}, y);
}

template <typename S>
void SolveSquare(int64_t index, Matrix<S>& x, Matrix<S>& y) {
  const Pivoting pivoting = Eliminate(x);
  SCULL_ENFORCE(pivoting.first_zero == 0, "matrix ", index, " is singular");
  SolveFactored(x, pivoting.pivots, y);
}

template <typename T, typename Context>
void Solve(const Context& ctx, const DenseTensor& x, const DenseTensor& y, DenseTensor* out) {
  SolveEach<WideOf<T>>(ctx, x, y, out, &SolveSquare<WideOf<T>>);
}

template <typename T, typename Context>
void TriangularSolve(const Context& ctx, const DenseTensor& x, const DenseTensor& y, bool upper,
                     bool transpose, bool unitriangular, DenseTensor* out) {
  using S = WideOf<T>;
  SolveEach<S>(ctx, x, y, out, [&](int64_t, Matrix<S>& matrix, Matrix<S>& right_side) {
    if (transpose) matrix = matrix.Transposed();
    Substitute(matrix, {upper != transpose, unitriangular}, right_side);
  });
}

template <typename T, typename Context>
void CholeskySolve(const Context& ctx, const DenseTensor& y, const DenseTensor& factors, bool upper,
                   DenseTensor* out) {
  using S = WideOf<T>;
  SolveEach<S>(ctx, factors, y, out, [&](int64_t, Matrix<S>& factor, Matrix<S>& right_side) {
    const Matrix<S> mirrored = factor.Adjoint();
    Substitute(upper ? mirrored : factor, {}, right_side);
    Substitute(upper ? factor : mirrored, {.is_upper = true}, right_side);
  });
}

template <typename T, typename Context>
void LuSolve(const Context& ctx, const DenseTensor& y, const DenseTensor& factors,
             const DenseTensor& all_pivots, std::string_view trans, DenseTensor* out) {
  using S = WideOf<T>;
  SolveEach<S>(ctx, factors, y, out, [&](int64_t index, Matrix<S>& lu, Matrix<S>& right_side) {
    const std::span<const int32_t> pivots = ReadPivots(all_pivots, index, lu.rows);
    if (trans == "N") return SolveFactored(lu, pivots, right_side);
    lu = trans == "T" ? lu.Transposed() : lu.Adjoint();
    Substitute(lu, {}, right_side);
    Substitute(lu, {.is_upper = true, .has_unit_diagonal = true}, right_side);
    SwapRows(pivots, true, right_side);
  });
}

template <typename T, typename Context>
void Inverse(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  using S = WideOf<T>;
  const MatrixShape shape(x.dims());
  ctx.Alloc(out);
  ForEachMatrix(ctx, shape.count(), shape, [&](int64_t i) {
    Matrix<S> matrix = ReadMatrix<S>(x, i), inverse = Matrix<S>::Identity(shape.rows, shape.rows);
    SolveSquare(i, matrix, inverse);
    WriteEntries(inverse.entries, i, out);
  });
}

template <typename T, typename Context>
void MatrixPower(const Context& ctx, const DenseTensor& x, int exponent, DenseTensor* out) {
  DenseTensor base = exponent < 0 ? DenseTensor(x.dtype(), x.dims()) : x;
  if (exponent < 0) Inverse<T>(ctx, x, &base);
  const int64_t n = x.dims().at(-1);
  const auto times = [&](const DenseTensor& a, const DenseTensor& b) {
    DenseTensor product(x.dtype(), x.dims());
    MultiplyDense<T>(ctx, {x.numel() / (n * n), n, n, n}, a, b, &product);
    return product;
  };
  DenseTensor power(x.dtype(), x.dims());
  T* entries = ctx.template Alloc<T>(&power);
  for (int64_t i = 0; i < power.numel(); ++i) entries[i] = i / n % n == i % n ? 1 : 0;
  for (int64_t bits = std::abs(int64_t{exponent}); bits != 0; bits >>= 1) {
    if ((bits & 1) != 0) power = times(power, base);
    if (bits > 1) base = times(base, base);
  }
  out->ShareBufferWith(power);
}

}  // namespace

SCULL_MATRIX_KERNEL(inverse, Inverse);
SCULL_MATRIX_KERNEL(matrix_power, MatrixPower);
SCULL_REGISTER_KERNEL(solve, CPU, ALL_LAYOUT, Solve, SCULL_REALS);
SCULL_MATRIX_KERNEL(triangular_solve, TriangularSolve);
SCULL_REGISTER_KERNEL(cholesky_solve, CPU, ALL_LAYOUT, CholeskySolve, SCULL_REALS);
SCULL_MATRIX_KERNEL(lu_solve, LuSolve);

}  // namespace scull
