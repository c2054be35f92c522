#include "ops/math/nanmedian.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/common/reduce.h"

namespace scull {
namespace {

template <typename T>
struct PlacedNumber {
  // NaN comes last.
  bool operator<(const PlacedNumber& other) const {
    return value < other.value || (!std::isnan(value) && std::isnan(other.value));
  }
  T value;
  int64_t place;  // in its group
};

// Which of several equal elements is the median shows in its index. So this sorts the same front
// part of each group as Paddle does, by the same algorithms.
template <typename T, typename Context>
void NanMedian(const Context& ctx, const DenseTensor& x, const NanMedianSpec& spec,
               DenseTensor* out, DenseTensor* median_index) {
  const ReduceWalk walk(x.dims(), spec.reduced);
  const T* input = x.data<T>();
  T* medians = ctx.template Alloc<T>(out);
  int64_t* indices = ctx.template Alloc<int64_t>(median_index);
  std::vector<int64_t> counts(out->numel());  // of what is not NaN
  for (int64_t group = 0; group < out->numel(); ++group) {
    walk.ForEach(input, group, Solo(), [&](T value) { counts[group] += !std::isnan(value); });
  }
  const int64_t sorted = std::ranges::max(counts);

  const auto find_middles = [&](int64_t begin, int64_t end, int) {
    std::vector<PlacedNumber<T>> line;
    for (int64_t group = begin; group < end; ++group) {
      const int64_t count = counts[group];
      PlacedNumber<T> lower{std::numeric_limits<T>::quiet_NaN(), -1}, upper = lower;
      if (count > 0) {
        line.clear();
        walk.ForEach(input, group, Solo(), [&](T v) { line.push_back({v, std::ssize(line)}); });
        std::nth_element(line.begin(), line.begin() + sorted - 1, line.end());
        std::sort(line.begin(), line.begin() + sorted - 1);
        lower = line[(count - 1) / 2];
        upper = line[count / 2];
      }
      const bool is_between = spec.averages && count % 2 == 0;
      medians[group] = is_between ? (lower.value + upper.value) / 2 : lower.value;
      indices[spec.averages ? 2 * group : group] = lower.place;
      if (spec.averages) indices[2 * group + 1] = upper.place;
    }
  };
  ctx.ParallelFor(out->numel(), 20 + 30 * static_cast<double>(walk.group_size), find_middles);
}

}  // namespace

SCULL_REGISTER_KERNEL(nanmedian, CPU, ALL_LAYOUT, NanMedian, SCULL_NUMBERS);

}  // namespace scull
