// Linear algebra whose steps depend on each other.

#include <algorithm>
#include <cmath>

#include "kernels/common/gemm.h"
#include "ops/math/reduce.h"

namespace scull {
namespace {

// The size is also kept as a logarithm, which cannot overflow. A singular matrix has sign 0.
struct Determinant {
  double sign = 1, size = 1, logarithm = 0;
};

// Gauss-Jordan elimination with row swaps, of `n` rows that are `width` wide. It turns their first
// `n` columns into the identity and returns the determinant that those had.
Determinant Eliminate(double* rows, int64_t n, int64_t width) {
  Determinant determinant;
  for (int64_t k = 0; k < n; ++k) {
    double* const row = rows + k * width;
    double* best = row;
    for (double* other = row; other != rows + n * width; other += width) {
      if (std::abs(other[k]) > std::abs(best[k])) best = other;
    }
    const double pivot = best[k];
    if (pivot == 0) return {0, 0, -INFINITY};
    if ((best == row) == (pivot < 0)) determinant.sign *= -1;
    determinant.size *= std::abs(pivot);
    determinant.logarithm += std::log(std::abs(pivot));
    if (best != row) std::swap_ranges(row, row + width, best);
    for (int64_t j = k; j < width; ++j) row[j] /= pivot;
    for (double* other = rows; other != rows + n * width; other += width) {
      if (other == row) continue;
      const double factor = other[k];
      for (int64_t j = k; j < width; ++j) other[j] -= factor * row[j];
    }
  }
  return determinant;
}

// The systems X * Out = Y, whose batch axes broadcast.
struct Systems {
  Systems(const DenseTensor& x, const DenseTensor& y, const DenseTensor& out)
      : y_axes(out.rank() < x.rank() ? 1 : 2),
        n(x.dims().at(-1)),
        columns(y_axes == 1 ? 1 : y.dims().at(-1)),
        batch(out.dims().Slice(0, out.rank() - y_axes)),
        operands(batch, {BroadcastStrides(x.dims().Slice(0, x.rank() - 2), batch),
                         BroadcastStrides(y.dims().Slice(0, y.rank() - y_axes), batch)}) {}

  int y_axes;  // of one right-hand side: a vector or a matrix
  int64_t n, columns;
  DDim batch;
  StridedSpace<2> operands;  // which matrix of X, and which of Y
};

template <typename T, typename Context>
void Solve(const Context& ctx, const DenseTensor& x, const DenseTensor& y, DenseTensor* out) {
  const Systems systems(x, y, *out);
  const int64_t n = systems.n, columns = systems.columns, width = n + columns;
  DenseTensor scratch(DataType::kFloat64, {n, width});
  double* rows = ctx.template Alloc<double>(&scratch);
  T* output = ctx.template Alloc<T>(out);
  for (int64_t system = 0; system < systems.batch.Product(); ++system) {
    const Offsets<2> at = systems.operands.At(system);
    for (int64_t i = 0; i < n; ++i) {
      std::copy_n(x.data<T>() + (at[0] * n + i) * n, n, rows + i * width);
      std::copy_n(y.data<T>() + (at[1] * n + i) * columns, columns, rows + i * width + n);
    }
    SCULL_ENFORCE(Eliminate(rows, n, width).sign != 0, "matrix ", at[0], " is singular");
    for (int64_t i = 0; i < n; ++i) output = std::copy_n(rows + i * width + n, columns, output);
  }
}

// `dims` are those of square matrices.
template <typename T>
DenseTensor Identities(const CPUContext& ctx, const DDim& dims) {
  const int64_t n = dims.at(-1);
  DenseTensor identities(kDataTypeOf<T>, dims);
  T* entries = ctx.Alloc<T>(&identities);
  for (int64_t i = 0; i < identities.numel(); ++i) entries[i] = i / n % n == i % n;
  return identities;
}

template <typename T, typename Context>
void Inverse(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  Solve<T>(ctx, x, Identities<T>(ctx, x.dims()), out);
}

template <typename T, typename Context>
void MatrixPower(const Context& ctx, const DenseTensor& x, int exponent, DenseTensor* out) {
  const int64_t n = x.dims().at(-1);
  const auto times = [&](const DenseTensor& a, const DenseTensor& b) {
    DenseTensor product(x.dtype(), x.dims());
    MultiplyDense<T>(ctx, {x.numel() / (n * n), n, n, n}, a, b, &product);
    return product;
  };
  DenseTensor base = exponent < 0 ? DenseTensor(x.dtype(), x.dims()) : x;
  if (exponent < 0) Inverse<T>(ctx, x, &base);
  DenseTensor power = Identities<T>(ctx, x.dims());
  for (int64_t bits = std::abs(int64_t{exponent}); bits != 0; bits >>= 1) {
    if ((bits & 1) != 0) power = times(power, base);
    if (bits > 1) base = times(base, base);
  }
  out->ShareBufferWith(power);
}

template <typename T, typename Context>
void SolveTriangle(const Context& ctx, const DenseTensor& x, const DenseTensor& y, bool upper,
                   bool transpose, bool unitriangular, DenseTensor* out) {
  const Systems systems(x, y, *out);
  const int64_t n = systems.n, columns = systems.columns;
  // Substitution starts at the row that has one unknown.
  const auto row_at = [&](int64_t step) { return upper != transpose ? n - 1 - step : step; };
  T* output = ctx.template Alloc<T>(out);
  for (int64_t system = 0; system < systems.batch.Product(); ++system, output += n * columns) {
    const Offsets<2> at = systems.operands.At(system);
    const T* matrix = x.data<T>() + at[0] * n * n;
    std::copy_n(y.data<T>() + at[1] * n * columns, n * columns, output);
    for (int64_t step = 0; step < n; ++step) {
      const int64_t i = row_at(step);
      const std::span row(output + i * columns, columns);
      for (int64_t earlier = 0; earlier < step; ++earlier) {
        const int64_t k = row_at(earlier);
        const T factor = matrix[transpose ? k * n + i : i * n + k];
        for (int64_t j = 0; j < columns; ++j) row[j] -= factor * output[k * columns + j];
      }
      if (unitriangular) continue;
      for (T& entry : row) entry /= matrix[i * n + i];
    }
  }
}

template <typename T, typename Context>
void Cholesky(const Context& ctx, const DenseTensor& x, bool upper, DenseTensor* out) {
  const int64_t n = x.dims().at(-1);
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  std::fill_n(output, x.numel(), 0);
  for (int64_t first = 0; first < x.numel(); first += n * n) {
    const auto at = [&](int64_t i, int64_t j) { return first + (upper ? j * n + i : i * n + j); };
    for (int64_t i = 0; i < n; ++i) {
      for (int64_t j = 0; j <= i; ++j) {
        double rest = input[at(i, j)];
        for (int64_t k = 0; k < j; ++k) rest -= output[at(i, k)] * output[at(j, k)];
        SCULL_ENFORCE(j < i || rest > 0, "matrix ", first / (n * n), " is not positive definite");
        output[at(i, j)] = static_cast<T>(j < i ? rest / output[at(j, j)] : std::sqrt(rest));
      }
    }
  }
}

template <bool kTakesLog>
struct Determinants {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
    const int64_t n = x.dims().at(-1), count = x.dims().Product(0, x.rank() - 2);
    DenseTensor scratch(DataType::kFloat64, {n, n});
    double* rows = ctx.template Alloc<double>(&scratch);
    T* output = ctx.template Alloc<T>(out);
    for (int64_t i = 0; i < count; ++i) {
      std::copy_n(x.data<T>() + i * n * n, n * n, rows);
      const auto [sign, size, logarithm] = Eliminate(rows, n, n);
      output[i] = static_cast<T>(kTakesLog ? sign : sign * size);
      if (kTakesLog) output[count + i] = static_cast<T>(logarithm);
    }
  }
};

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

SCULL_REGISTER_KERNEL(inverse, CPU, ALL_LAYOUT, Inverse, SCULL_REALS);
SCULL_REGISTER_KERNEL(solve, CPU, ALL_LAYOUT, Solve, SCULL_REALS);
SCULL_REGISTER_KERNEL(triangular_solve, CPU, ALL_LAYOUT, SolveTriangle, SCULL_REALS);
SCULL_REGISTER_KERNEL(cholesky, CPU, ALL_LAYOUT, Cholesky, SCULL_REALS);
SCULL_REGISTER_KERNEL(determinant, CPU, ALL_LAYOUT, Determinants<false>::Kernel, SCULL_REALS);
SCULL_REGISTER_KERNEL(slogdeterminant, CPU, ALL_LAYOUT, Determinants<true>::Kernel, SCULL_REALS);
SCULL_REGISTER_KERNEL(matrix_power, CPU, ALL_LAYOUT, MatrixPower, SCULL_REALS);
SCULL_REGISTER_KERNEL(spectral_norm, CPU, ALL_LAYOUT, SpectralNorm, SCULL_REALS);

}  // namespace scull
