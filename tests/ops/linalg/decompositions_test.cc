// Decompositions against their defining equations, which hold whatever the signs and the order, on
// matrices that are larger and less well behaved than those of the op cases.

#include <algorithm>

#include "kernels/cpu/numeric/matrix.h"
#include "tests/ops/wide_testing.h"

namespace scull::testing {
namespace {

using Dense = Matrix<Number>;
constexpr double kRounding = 1e-12;

Dense MatrixOf(const DenseTensor& tensor) {
  Dense matrix(tensor.dims()[0], tensor.dims()[1]);
  matrix.entries = NumbersOf(tensor);
  return matrix;
}

Dense operator*(const Dense& a, const Dense& b) {
  REQUIRE(a.columns == b.rows);
  Dense product(a.rows, b.columns);
  for (int64_t i = 0; i < a.rows; ++i) {
    for (int64_t j = 0; j < b.columns; ++j) {
      for (int64_t k = 0; k < a.columns; ++k) product(i, j) += a(i, k) * b(k, j);
    }
  }
  return product;
}

Dense Diagonal(const Numbers& values, int64_t rows, int64_t columns) {
  Dense matrix(rows, columns);
  for (int64_t i = 0; i < std::ssize(values); ++i) matrix(i, i) = values[i];
  return matrix;
}

// As a share of the largest entry of `x`, if it has any but 0.
double Misfit(const Dense& got, const Dense& want, const Dense& x) {
  const double size = Distance(x.entries, Numbers(x.entries.size()));
  return Distance(got.entries, want.entries) / (size > 0 ? size : 1);
}

double Skew(const Dense& columns) {
  const Dense identity = Dense::Identity(columns.columns, columns.columns);
  return Distance((columns.Adjoint() * columns).entries, identity.entries);
}

auto Kinds() {
  return std::vector<std::string>{"random", "ones", "zeros", "identity",
                                  "graded", "huge", "tiny",  "triangle"};
}

Dense Draw(const std::string& kind, int64_t rows, int64_t columns, bool is_complex) {
  if (kind == "identity") return Dense::Identity(rows, columns);
  Dense x(rows, columns);
  x.entries = RandomNumbers(rows * columns, is_complex);
  for (int64_t at = 0; at < rows * columns; ++at) {
    if (kind == "ones" || kind == "zeros") x.entries[at] = kind == "ones" ? 1 : 0;
    if (kind == "triangle") x.entries[at] = at % columns >= at / columns ? 1 : 0;
    if (kind == "graded") x.entries[at] *= std::pow(0.1, at % columns);
    if (kind == "huge" || kind == "tiny") x.entries[at] *= kind == "huge" ? 1e200 : 1e-200;
  }
  return x;
}

bool Rises(const Numbers& values) {
  return std::ranges::is_sorted(values, {}, [](Number value) { return value.real(); });
}

TEST_CASE("the factors of svd, qr and lu multiply to the matrix") {
  const bool is_complex = GENERATE(false, true), is_full = GENERATE(false, true);
  const DDim dims = GENERATE(DDim{3, 0}, DDim{1, 4}, DDim{5, 5}, DDim{21, 12}, DDim{11, 17});
  for (const std::string& kind : Kinds()) {
    CAPTURE(is_complex, is_full, dims, kind);
    const Dense x = Draw(kind, dims[0], dims[1], is_complex);
    const DenseTensor input = TensorOf(dims, x.entries, is_complex);

    const auto svd = RunOnX("svd", input, {"U", "S", "VH"}, {{"full_matrices", is_full}});
    const Dense u = MatrixOf(svd[0]), vh = MatrixOf(svd[2]);
    const Numbers values = NumbersOf(svd[1]);
    CHECK(Misfit(u * Diagonal(values, u.columns, vh.rows) * vh, x, x) < kRounding);
    CHECK(Skew(u) < kRounding);
    CHECK(Skew(vh.Adjoint()) < kRounding);
    CHECK(Rises({values.rbegin(), values.rend()}));
    CHECK((values.empty() || values.back().real() >= 0));

    const auto qr = RunOnX("qr", input, {"Q", "R"}, {{"mode", is_full ? "complete" : "reduced"}});
    CHECK(Misfit(MatrixOf(qr[0]) * MatrixOf(qr[1]), x, x) < kRounding);
    CHECK(Skew(MatrixOf(qr[0])) < kRounding);

    const auto lu = RunOnX("lu", input, {"Out", "Pivots", "Infos"});
    const int64_t inner = std::min(x.rows, x.columns);
    Dense packed = MatrixOf(lu[0]), swapped = x;
    Dense lower = Dense::Identity(x.rows, inner), upper(inner, x.columns);
    for (int64_t i = 0; i < x.rows; ++i) {
      for (int64_t j = 0; j < x.columns; ++j) (j < i ? lower : upper)(i, j) = packed(i, j);
      if (i >= inner) continue;
      std::ranges::swap_ranges(swapped.row(i), swapped.row(lu[1].data<int32_t>()[i] - 1));
    }
    CHECK(Misfit(lower * upper, swapped, x) < kRounding);
  }
}

TEST_CASE("a matrix times its eigenvectors is those vectors times their eigenvalues") {
  const bool is_complex = GENERATE(false, true), is_hermitian = GENERATE(false, true);
  const int64_t n = GENERATE(1, 2, 13);
  for (const std::string& kind : Kinds()) {
    CAPTURE(is_complex, is_hermitian, n, kind);
    Dense x = Draw(kind, n, n, is_complex);
    const Dense mirrored = x.Adjoint();
    for (int64_t at = 0; at < n * n && is_hermitian; ++at) x.entries[at] += mirrored.entries[at];
    const auto system =
        RunOnX(is_hermitian ? "eigh" : "eig", TensorOf({n, n}, x.entries, is_complex),
               {"Eigenvalues", "Eigenvectors"});
    const Numbers values = NumbersOf(system[0]);
    const Dense vectors = MatrixOf(system[1]), products = vectors.Adjoint() * vectors;
    CHECK(Misfit(x * vectors, vectors * Diagonal(values, n, n), x) < kRounding);
    for (int64_t i = 0; i < n; ++i) CHECK(std::abs(products(i, i) - 1.0) < kRounding);
    if (!is_hermitian) continue;
    CHECK(Skew(vectors) < kRounding);
    CHECK(Rises(values));
  }
}

TEST_CASE("eigenvalues do not depend on the units of each coordinate") {
  const bool is_complex = GENERATE(false, true);
  Dense x = Draw("random", 6, 6, is_complex);
  const Numbers want =
      NumbersOf(RunOnX("eigvals", TensorOf({6, 6}, x.entries, is_complex), {"Out"})[0]);
  for (int at = 0; at < 36; ++at) x.entries[at] *= std::pow(1e5, at / 6 - at % 6);
  const Numbers got =
      NumbersOf(RunOnX("eigvals", TensorOf({6, 6}, x.entries, is_complex), {"Out"})[0]);
  CHECK(std::ranges::is_permutation(got, want,
                                    [](Number a, Number b) { return std::abs(a - b) < 1e-9; }));
}

TEST_CASE("eigenvalues are found where the usual shifts stall") {
  for (const Numbers& entries :
       {Numbers{0, 1, 0, 0, 1, 0, 1e-10, 0, 0, -1e-10, 0, 1, 0, 0, 1, 0},
        Numbers{0, 90, 0, 300, -4e9, 0, -300, 0, 0, -300, 0, 4e9, 0, 0, -90, 0}}) {
    const DenseTensor input = TensorOf({4, 4}, entries, false);
    const auto system = RunOnX("eig", input, {"Eigenvalues", "Eigenvectors"});
    const Dense x = MatrixOf(input), vectors = MatrixOf(system[1]);
    CHECK(Misfit(x * vectors, vectors * Diagonal(NumbersOf(system[0]), 4, 4), x) < kRounding);
  }
}

TEST_CASE("singular values far below the root of the rounding error are not lost") {
  constexpr int64_t kSide = 12;
  Numbers values;
  for (int i = 0; i < kSide; ++i) values.emplace_back(std::pow(0.1, i));
  // A reflection is orthogonal, so the product keeps these singular values.
  Dense reflection = Dense::Identity(kSide, kSide);
  for (Number& entry : reflection.entries) entry -= 2.0 / kSide;
  const Dense x = reflection * Diagonal(values, kSide, kSide) * reflection;
  const auto got = RunOnX("svdvals", TensorOf({kSide, kSide}, x.entries, false), {"S"});
  CHECK(Distance(NumbersOf(got[0]), values) < 1e-14);
}

TEST_CASE("a batch of no matrices has no results") {
  const DenseTensor none = TensorOf({0, 3, 3}, {}, false);
  CHECK(RunOnX("svd", none, {"S", "U", "VH"})[0].dims() == DDim{0, 3});
  CHECK(RunOnX("eig", none, {"Eigenvectors", "Eigenvalues"})[0].dims() == DDim{0, 3, 3});
  CHECK(RunOnX("matrix_rank", none, {"Out"})[0].dims() == DDim{0});
}

}  // namespace
}  // namespace scull::testing
