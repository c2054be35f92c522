// Fourier transforms against their definition, at the sizes that take each of the kernel's paths.

#include <numbers>

#include "tests/ops/wide_testing.h"

namespace scull::testing {
namespace {

Number Bin(std::span<const Number> signal, int64_t k) {
  const int64_t n = std::ssize(signal);
  Number sum = 0;
  for (int64_t j = 0; j < n; ++j) {
    const double turns = static_cast<double>(j * k % n) / static_cast<double>(n);
    sum += signal[j] * std::polar(1.0, -2 * std::numbers::pi * turns);
  }
  return sum;
}

// Along the rows of a matrix.
DenseTensor Transform(const std::string& type, const DenseTensor& x, bool forward,
                      AttributeMap attrs = {}, const PredictorOptions& options = {.threads = 3}) {
  attrs["axes"] = LongList{1};
  attrs["normalization"] = "backward";
  attrs["forward"] = forward;
  return RunOnX(type, x, {"Out"}, attrs, options)[0];
}

TEST_CASE("a transform of any size is the sum that defines it, and its inverse undoes it") {
  const bool is_complex = GENERATE(false, true);
  const int64_t n = GENERATE(1, 2, 3, 4, 6, 7, 10, 14, 23, 29, 30, 46, 49, 58, 64, 97, 400, 441);
  CAPTURE(is_complex, n);
  const int64_t rows = 4000 / n, bins = is_complex ? n : n / 2 + 1;  // enough for threads to share
  const Numbers signals = RandomNumbers(rows * n, is_complex);
  const DenseTensor x = TensorOf({rows, n}, signals, is_complex);
  const DenseTensor spectra = is_complex ? Transform("fft_c2c", x, true)
                                         : Transform("fft_r2c", x, true, {{"onesided", true}});
  const Numbers all = NumbersOf(spectra);
  Numbers last;
  for (int64_t k = 0; k < bins; ++k) last.push_back(Bin(std::span(signals).last(n), k));
  CHECK(Distance({all.end() - bins, all.end()}, last) < 1e-11);

  const DenseTensor back = is_complex
                               ? Transform("fft_c2c", spectra, false)
                               : Transform("fft_c2r", spectra, false, {{"last_dim_size", n}});
  CHECK(Distance(NumbersOf(back), signals) < 1e-13);
}

TEST_CASE("a large prime size keeps its accuracy") {
  constexpr int64_t kPrime = 100'003;
  const Numbers signal = RandomNumbers(kPrime, true);
  const Numbers got = NumbersOf(Transform("fft_c2c", TensorOf({1, kPrime}, signal, true), true));
  for (const int64_t k : {0, 1, 50'001, 100'002}) CHECK(std::abs(got[k] - Bin(signal, k)) < 1e-9);
}

TEST_CASE("the bins that a real signal makes real have no imaginary part at all") {
  const int64_t n = GENERATE(8, 58);
  const DenseTensor x = TensorOf({1, n}, Numbers(n, -1.1), false);
  const Numbers bins =
      NumbersOf(Transform("fft_r2c", x, GENERATE(false, true), {{"onesided", true}}));
  CHECK(std::arg(bins.front()) == std::numbers::pi);
  CHECK(bins.back().imag() == 0);
}

TEST_CASE("a transform's tables count against the limit on memory") {
  const DenseTensor x = TensorOf({1, 10'007}, Numbers(10'007), true);
  CHECK_THROWS_WITH(
      Transform("fft_c2c", x, true, {}, {.limits = {.max_activation_bytes = 1 << 20}}),
      Says("10007 points"));
}

}  // namespace
}  // namespace scull::testing
