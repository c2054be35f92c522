#include <cmath>

#include "kernels/cpu/linalg/matrices.h"
#include "kernels/cpu/numeric/decompositions.h"
#include "ops/math/reduce.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Svd(const Context& ctx, const DenseTensor& x, bool full, DenseTensor* u, DenseTensor* values,
         DenseTensor* vh) {
  using S = WideOf<T>;
  const MatrixShape shape(x.dims());
  for (DenseTensor* out : {u, values, vh}) ctx.Alloc(out);
  ForEachMatrix(ctx, shape.count(), shape, [&](int64_t i) {
    const auto svd = Decompose<S>::Svd(ReadMatrix<S>(x, i), full ? Basis::kFull : Basis::kThin);
    WriteEntries(svd.u.entries, i, u);
    WriteEntries(svd.values, i, values);
    WriteEntries(svd.vh.entries, i, vh);
  });
}

template <typename T, typename Context>
void SingularValues(const Context& ctx, const DenseTensor& x, DenseTensor* values) {
  using S = WideOf<T>;
  const MatrixShape shape(x.dims());
  ctx.Alloc(values);
  ForEachMatrix(ctx, shape.count(), shape, [&](int64_t i) {
    WriteEntries(Decompose<S>::Svd(ReadMatrix<S>(x, i), Basis::kNone).values, i, values);
  });
}

// Here and in the next kernel, `vectors` may be null.
template <typename T, typename Context>
void HermitianSystem(const Context& ctx, const DenseTensor& x, std::string_view triangle,
                     DenseTensor* values, DenseTensor* vectors) {
  using S = WideOf<T>;
  const MatrixShape shape(x.dims());
  ctx.Alloc(values);
  if (vectors) ctx.Alloc(vectors);
  ForEachMatrix(ctx, shape.count(), shape, [&](int64_t i) {
    Matrix<S> matrix = ReadMatrix<S>(x, i);
    if (triangle == "U") matrix = matrix.Adjoint();
    const auto system = Decompose<S>::Hermitian(matrix, vectors ? Basis::kThin : Basis::kNone);
    WriteEntries(system.values, i, values);
    if (vectors) WriteEntries(system.vectors.entries, i, vectors);
  });
}

template <typename T, typename Context>
void GeneralSystem(const Context& ctx, const DenseTensor& x, DenseTensor* values,
                   DenseTensor* vectors) {
  using S = WideOf<T>;
  const MatrixShape shape(x.dims());
  const Basis basis = vectors ? Basis::kThin : Basis::kNone;
  ctx.Alloc(values);
  if (vectors) ctx.Alloc(vectors);
  ForEachMatrix(ctx, shape.count(), shape, [&](int64_t i) {
    const auto system = Decompose<S>::General(ReadMatrix<S>(x, i), basis);
    WriteEntries(system.values, i, values);
    if (vectors) WriteEntries(system.vectors.entries, i, vectors);
  });
}

template <typename T, typename Context>
void HermitianValues(const Context& ctx, const DenseTensor& x, std::string_view triangle,
                     DenseTensor* values) {
  HermitianSystem<T>(ctx, x, triangle, values, nullptr);
}

template <typename T, typename Context>
void GeneralValues(const Context& ctx, const DenseTensor& x, DenseTensor* values) {
  GeneralSystem<T>(ctx, x, values, nullptr);
}

void ScaleToUnitLength(std::span<double> vector, double eps) {
  double squares = 0;
  for (const double element : vector) squares += element * element;
  for (double& element : vector) element /= std::sqrt(squares) + eps;
}

template <typename T, typename Context>
void SpectralNorm(const Context& ctx, const DenseTensor& weight, const DenseTensor& first_u,
                  const DenseTensor& first_v, int dim, int passes, double eps, DenseTensor* out) {
  DenseTensor scratch(DataType::kFloat64, {first_u.numel() + first_v.numel()});
  const std::span all(ctx.template Alloc<double>(&scratch), scratch.numel());
  const std::span u = all.first(first_u.numel()), v = all.last(first_v.numel());
  std::copy_n(first_u.data<T>(), u.size(), u.begin());
  std::copy_n(first_v.data<T>(), v.size(), v.begin());

  // As a matrix, the weight has axis `dim` for its rows.
  const T* w = weight.data<T>();
  const AxisLines columns(weight.dims(), dim);
  const auto for_each_entry = [&](const auto& visit) {
    for (int64_t j = 0; j < columns.count(); ++j) {
      const T* column = w + columns.start(j);
      for (int64_t i = 0; i < columns.length; ++i) visit(i, j, column[i * columns.inner]);
    }
  };
  for (int pass = 0; pass < passes; ++pass) {
    std::ranges::fill(v, 0);
    for_each_entry([&](int64_t i, int64_t j, T entry) { v[j] += entry * u[i]; });
    ScaleToUnitLength(v, eps);
    std::ranges::fill(u, 0);
    for_each_entry([&](int64_t i, int64_t j, T entry) { u[i] += entry * v[j]; });
    ScaleToUnitLength(u, eps);
  }
  double sigma = 0;
  for_each_entry([&](int64_t i, int64_t j, T entry) { sigma += u[i] * entry * v[j]; });
  T* output = ctx.template Alloc<T>(out);
  for (int64_t i = 0; i < weight.numel(); ++i) output[i] = static_cast<T>(w[i] / sigma);
}

}  // namespace

SCULL_MATRIX_KERNEL(svd, Svd);
SCULL_MATRIX_KERNEL(svdvals, SingularValues);
SCULL_MATRIX_KERNEL(eigh, HermitianSystem);
SCULL_MATRIX_KERNEL(eigvalsh, HermitianValues);
SCULL_MATRIX_KERNEL(eig, GeneralSystem);
SCULL_MATRIX_KERNEL(eigvals, GeneralValues);
SCULL_REGISTER_KERNEL(spectral_norm, CPU, ALL_LAYOUT, SpectralNorm, SCULL_REALS);

}  // namespace scull
