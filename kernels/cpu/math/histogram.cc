#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/common/pick.h"
#include "kernels/common/strided.h"

namespace scull {
namespace {

// For each bin, the sum of the weights of the elements that `bin_of` sends there: -1 is nowhere.
DenseTensor Tally(const CPUContext& ctx, int64_t bins, int64_t count, const DenseTensor* weights,
                  FunctionRef<int64_t(int64_t)> bin_of) {
  DenseTensor sums(DataType::kFloat64, {bins});
  Fill(ctx, &sums, 0);
  const DenseTensor widened = weights ? TransDataType(*weights, DataType::kFloat64) : DenseTensor();
  const double* weight = weights ? widened.data<double>() : nullptr;
  double* sum = sums.data<double>();
  for (int64_t i = 0; i < count; ++i) {
    if (const int64_t bin = bin_of(i); bin >= 0) sum[bin] += weight ? weight[i] : 1;
  }
  return sums;
}

template <typename T, typename Context>
void Bincount(const Context& ctx, const DenseTensor& x, const DenseTensor* weights, int64_t bins,
              DenseTensor* out) {
  const IndexReader values(x);
  for (int64_t i = 0; i < x.numel(); ++i) {
    SCULL_ENFORCE(values[i] >= 0 && values[i] < INT64_MAX, "cannot count the value ", values[i]);
    bins = std::max(bins, values[i] + 1);
  }
  *out = TransDataType(Tally(ctx, bins, x.numel(), weights, [&](int64_t i) { return values[i]; }),
                       out->dtype());
}

template <typename T, typename Context>
void Histogram(const Context& ctx, const DenseTensor& x, const DenseTensor* weights, Scalar min,
               Scalar max, bool density, DenseTensor* out) {
  // Rounding decides the bin of a value on an edge, so float32 is not widened.
  using Real = std::conditional_t<std::is_integral_v<T>, double, T>;
  const std::span values(x.data<T>(), x.numel());
  auto low = static_cast<Real>(min.To<T>());
  auto high = static_cast<Real>(max.To<T>());
  if (low == high && !values.empty()) {
    low = static_cast<Real>(std::ranges::min(values));
    high = static_cast<Real>(std::ranges::max(values));
  }
  if (low == high) {
    low -= 1;
    high += 1;
  }
  SCULL_ENFORCE(low < high && std::isfinite(high - low), "cannot make bins from ", low, " to ",
                high);

  const int64_t bins = out->numel();
  DenseTensor sums = Tally(ctx, bins, x.numel(), weights, [&](int64_t i) -> int64_t {
    const auto value = static_cast<Real>(values[i]);
    if (!(value >= low && value <= high)) return -1;
    const Real bin = (value - low) * static_cast<Real>(bins) / (high - low);
    return std::min(ConvertElement<int64_t>(bin), bins - 1);
  });
  if (density) {
    const std::span heights(sums.data<double>(), bins);
    const double width = (high - low) / static_cast<double>(bins);
    const double area = std::accumulate(heights.begin(), heights.end(), 0.0) * width;
    for (double& height : heights) height /= area;
  }
  *out = TransDataType(sums, out->dtype());
}

}  // namespace

SCULL_REGISTER_KERNEL(bincount, CPU, ALL_LAYOUT, Bincount, AnyType);
SCULL_REGISTER_KERNEL(histogram, CPU, ALL_LAYOUT, Histogram, SCULL_NUMBERS);

}  // namespace scull
