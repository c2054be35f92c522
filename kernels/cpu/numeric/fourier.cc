#include "kernels/cpu/numeric/fourier.h"

#include <algorithm>
#include <kissfft/kissfft.hh>
#include <numbers>
#include <optional>
#include <vector>

namespace scull {
namespace {

using Kiss = kissfft<double>;
using Point = std::complex<double>;
using Line = FourierPlan::Line;

// KissFFT has fast steps for factors up to 5. A step for another prime p costs p for each point.
constexpr int64_t kLargestFastFactor = 5;
constexpr int64_t kLargestBearableFactor = 23;

bool HasOnlyFactorsUpTo(int64_t largest, int64_t n) {
  for (int64_t factor = 2; factor <= largest; ++factor) {
    while (n % factor == 0) n /= factor;
  }
  return n == 1;
}

int64_t FastSizeFrom(int64_t n) {
  while (!HasOnlyFactorsUpTo(kLargestFastFactor, n)) ++n;
  return n;
}

// Two neighbouring reals make one complex point of a transform that is half as long.
void TransformPairs(const Kiss& half, Line values, Line scratch) {
  auto* reals = reinterpret_cast<double*>(scratch.data());
  std::ranges::transform(values, reals, [](Point value) { return value.real(); });
  half.transform_real(reals, values.data());
  values[values.size() / 2] = values[0].imag();
}

// The spectrum of a real signal is its own mirror image, conjugated.
void Mirror(Line values) {
  const size_t n = values.size();
  values[0].imag(0);
  if (n % 2 == 0) values[n / 2].imag(0);
  for (size_t k = n / 2 + 1; k < n; ++k) values[k] = std::conj(values[n - k]);
}

// Bluestein's method: jk = (j² + k² - (k - j)²) / 2 turns a transform into a convolution with a
// chirp, and a convolution may be padded to a fast size.
class Chirp {
 public:
  Chirp(int64_t n, const Kiss& padded, int64_t padded_size) : chirp_(n), spectrum_(padded_size) {
    std::vector<Point> filter(padded_size);
    // k² is kept modulo 2n, since a large angle has lost its last digits.
    for (int64_t k = 0, square = 0; k < n; square = (square + 2 * k + 1) % (2 * n), ++k) {
      const double half_turns = static_cast<double>(square) / static_cast<double>(n);
      chirp_[k] = std::polar(1.0, -std::numbers::pi * half_turns);
      filter[k] = std::conj(chirp_[k]) / static_cast<double>(padded_size);
      if (k > 0) filter[padded_size - k] = filter[k];
    }
    padded.transform(filter.data(), spectrum_.data());
  }

  void Transform(const Kiss& padded, Line values, Line scratch) const {
    const Line signal = scratch.first(spectrum_.size()), product = scratch.last(spectrum_.size());
    for (size_t k = 0; k < values.size(); ++k) signal[k] = values[k] * chirp_[k];
    std::ranges::fill(signal.subspan(values.size()), Point());
    padded.transform(signal.data(), product.data());
    // Between two conjugations, a forward transform is an inverse one.
    for (size_t k = 0; k < product.size(); ++k) product[k] = std::conj(product[k] * spectrum_[k]);
    padded.transform(product.data(), signal.data());
    for (size_t k = 0; k < values.size(); ++k) values[k] = std::conj(signal[k]) * chirp_[k];
  }

 private:
  std::vector<Point> chirp_, spectrum_;
};

}  // namespace

struct FourierPlan::Tables {
  explicit Tables(int64_t points) : kiss_size(points), kiss(points, false) {}

  int64_t kiss_size;
  Kiss kiss;
  std::optional<Chirp> chirp;
};

FourierPlan::FourierPlan(int64_t size, bool is_real) : size_(size), is_real_(is_real) {
  if (HasOnlyFactorsUpTo(kLargestBearableFactor, size)) {
    tables_ = std::make_shared<Tables>(is_real && size % 2 == 0 ? size / 2 : size);
    return;
  }
  const auto tables = std::make_shared<Tables>(FastSizeFrom(2 * size - 1));
  tables->chirp.emplace(size, tables->kiss, tables->kiss_size);
  tables_ = tables;
}

void FourierPlan::Run(int64_t begin, int64_t end, Visit load, Visit store) const {
  const auto& [kiss_size, shared, chirp] = *tables_;
  // KissFFT's step for other factors, 1 included, writes to a buffer in its tables.
  std::optional<Kiss> own;
  if (kiss_size == 1 || !HasOnlyFactorsUpTo(kLargestFastFactor, kiss_size)) own = shared;
  const Kiss& kiss = own ? *own : shared;

  std::vector<Point> values(size_), scratch(chirp ? 2 * kiss_size : kiss_size);
  for (int64_t line = begin; line < end; ++line) {
    load(line, values);
    if (chirp) {
      chirp->Transform(kiss, values, scratch);
    } else if (kiss_size < size_) {
      TransformPairs(kiss, values, scratch);
    } else {
      kiss.transform(values.data(), scratch.data());
      values.swap(scratch);
    }
    if (is_real_) Mirror(values);
    store(line, values);
  }
}

}  // namespace scull
