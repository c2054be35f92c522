#include <cfloat>

#include "kernels/common/strided.h"
#include "kernels/common/tensor/cast.h"
#include "kernels/cpu/linalg/matrices.h"
#include "kernels/cpu/numeric/decompositions.h"

namespace scull {
namespace {

// The share of the largest singular value that rounding in X may have made up.
double RoundingShare(const DenseTensor& x) {
  const double epsilon = PartTypeOf(x.dtype()) == DataType::kFloat32 ? FLT_EPSILON : DBL_EPSILON;
  return epsilon * static_cast<double>(std::max(x.dims().at(-2), x.dims().at(-1)));
}

int64_t CountAbove(std::span<const double> values, double absolute, double relative) {
  if (values.empty()) return 0;
  const double bound = std::max(absolute, relative * std::ranges::max(values));
  return std::ranges::count_if(values, [&](double value) { return value > bound; });
}

// As float64, with one row for each matrix.
template <typename S>
DenseTensor AllSingularValues(const CPUContext& ctx, const DenseTensor& x, bool hermitian) {
  const MatrixShape shape(x.dims());
  DenseTensor all(DataType::kFloat64, shape.Each(shape.diagonal()));
  ctx.Alloc(&all);
  if (all.numel() == 0) return all;
  ForEachMatrix(ctx, shape.count(), shape, [&](int64_t i) {
    const Matrix<S> matrix = ReadMatrix<S>(x, i);
    std::vector<double> values = hermitian ? Decompose<S>::Hermitian(matrix, Basis::kNone).values
                                           : Decompose<S>::Svd(matrix, Basis::kNone).values;
    for (double& value : values) value = std::abs(value);
    WriteEntries(values, i, &all);
  });
  return all;
}

// The batch and the two tolerances, which are float64, broadcast.
void CountRanks(const CPUContext& ctx, const DenseTensor& values, const DenseTensor& absolute,
                const DenseTensor& relative, DenseTensor* out) {
  const DDim& dims = out->dims();
  const int64_t length = values.dims().at(-1);
  const StridedSpace<3> space(
      dims, {BroadcastStrides(values.dims().Slice(0, values.rank() - 1), dims),
             BroadcastStrides(absolute.dims(), dims), BroadcastStrides(relative.dims(), dims)});
  DenseTensor ranks(DataType::kInt64, dims);
  auto* counts = ctx.Alloc<int64_t>(&ranks);
  for (int64_t i = 0; i < ranks.numel(); ++i) {
    const Offsets<3> at = space.At(i);
    counts[i] = CountAbove(std::span(values.data<double>() + at[0] * length, length),
                           absolute.data<double>()[at[1]], relative.data<double>()[at[2]]);
  }
  out->ShareBufferWith(CastTo(ctx, ranks, out->dtype()));
}

template <typename T, typename Context>
void MatrixRank(const Context& ctx, const DenseTensor& x, const DenseTensor* tolerances,
                double tolerance, bool by_default, bool hermitian, DenseTensor* out) {
  const DenseTensor absolute = tolerances ? CastTo(ctx, *tolerances, DataType::kFloat64)
                                          : MakeTensor<double>({}, {by_default ? 0 : tolerance});
  CountRanks(ctx, AllSingularValues<WideOf<T>>(ctx, x, hermitian), absolute,
             MakeTensor<double>({}, {by_default ? RoundingShare(x) : 0}), out);
}

// Without rtol, the default one applies wherever atol is 0.
template <typename T, typename Context>
void RankByTolerances(const Context& ctx, const DenseTensor& x, const DenseTensor& atol,
                      const DenseTensor* rtol, bool hermitian, DenseTensor* out) {
  const DenseTensor absolute = CastTo(ctx, atol, DataType::kFloat64);
  DenseTensor relative(DataType::kFloat64, atol.dims());
  if (rtol) {
    relative = CastTo(ctx, *rtol, DataType::kFloat64);
  } else {
    std::transform(absolute.data<double>(), absolute.data<double>() + atol.numel(),
                   ctx.template Alloc<double>(&relative),
                   [&](double bound) { return bound == 0 ? RoundingShare(x) : 0; });
  }
  CountRanks(ctx, AllSingularValues<WideOf<T>>(ctx, x, hermitian), absolute, relative, out);
}

// V * diag(1 / values) * U' * y, over the first `rank` values.
Matrix<double> ShortestSolution(const SvdFactors<double>& svd, int64_t rank,
                                const Matrix<double>& y) {
  Matrix<double> along = Decompose<double>::Product(svd.u.Transposed(), y);
  for (int64_t k = 0; k < along.rows; ++k) {
    for (double& entry : along.row(k)) entry = k < rank ? entry / svd.values[k] : 0;
  }
  return Decompose<double>::Product(svd.vh.Transposed(), along);
}

// For each column of x * solution - y.
std::vector<double> SquaredErrors(const Matrix<double>& x, const Matrix<double>& solution,
                                  const Matrix<double>& y) {
  const Matrix<double> fitted = Decompose<double>::Product(x, solution);
  std::vector<double> sums(y.columns);
  for (size_t at = 0; at < y.entries.size(); ++at) {
    const double error = fitted.entries[at] - y.entries[at];
    sums[at % sums.size()] += error * error;
  }
  return sums;
}

// The drivers are LAPACK's methods, and here only choose what each would report. "gels" takes the
// rank to be full, and ignores rcond.
template <typename T, typename Context>
void LeastSquares(const Context& ctx, const DenseTensor& x, const DenseTensor& y, double rcond,
                  std::string_view driver, bool any_residuals, DenseTensor* solutions,
                  DenseTensor* residuals, DenseTensor* ranks, DenseTensor* values) {
  const MatrixShape shape(x.dims());
  const bool must_be_full = driver == "gels";
  if (must_be_full || rcond < 0) rcond = must_be_full ? DBL_EPSILON : RoundingShare(x);
  residuals->Resize(shape.Each(y.dims().at(-1)));
  for (DenseTensor* out : {solutions, residuals, values}) ctx.Alloc(out);
  const std::span found(ctx.template Alloc<int32_t>(ranks), ranks->numel());

  ForEachMatrix(ctx, shape.count(), shape, [&](int64_t i) {
    const Matrix<double> matrix = ReadMatrix<double>(x, i), right_side = ReadMatrix<double>(y, i);
    const SvdFactors<double> svd = Decompose<double>::Svd(matrix, Basis::kThin);
    const int64_t rank = CountAbove(svd.values, 0, rcond);
    SCULL_ENFORCE(!must_be_full || rank == shape.diagonal() || rank == 0, "matrix ", i,
                  " does not have full rank, which the driver gels needs");
    const Matrix<double> solution = ShortestSolution(svd, rank, right_side);
    WriteEntries(solution.entries, i, solutions);
    WriteEntries(SquaredErrors(matrix, solution, right_side), i, residuals);
    WriteEntries(svd.values, i, values);
    found[i] = static_cast<int32_t>(rank);
  });

  const bool are_full = std::ranges::count(found, shape.columns) == std::ssize(found);
  const bool are_reported = any_residuals || must_be_full || (driver != "gelsy" && are_full);
  if (shape.rows <= shape.columns || !are_reported) residuals->Resize({0});
}

}  // namespace

SCULL_MATRIX_KERNEL(matrix_rank, MatrixRank);
SCULL_MATRIX_KERNEL(matrix_rank_atol_rtol, RankByTolerances);
SCULL_REGISTER_KERNEL(lstsq, CPU, ALL_LAYOUT, LeastSquares, SCULL_REALS);

}  // namespace scull
