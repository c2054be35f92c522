#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "kernels/common/place.h"

namespace scull {
namespace {

template <typename T, typename Context>
void CheckNumerics(const Context& ctx, const DenseTensor& tensor, std::string_view op_type,
                   std::string_view var_name, int level, DenseTensor* stats, DenseTensor* values) {
  const std::span all(tensor.data<T>(), tensor.numel());
  auto* counts = ctx.template Alloc<int64_t>(stats);
  counts[0] = std::ranges::count_if(all, [](T x) { return std::isnan(x); });
  counts[1] = std::ranges::count_if(all, [](T x) { return std::isinf(x); });
  counts[2] = std::ranges::count(all, 0);
  SCULL_ENFORCE(level != 0 || counts[0] + counts[1] == 0, "'", var_name, "' of '", op_type,
                "' has ", counts[0], " NaN and ", counts[1], " infinite elements");

  // As in Paddle, a NaN counts as the largest or least only if it comes first.
  T largest = all.empty() ? 0 : all[0], least = largest;
  for (const T x : all) {
    largest = std::max(largest, x);
    least = std::min(least, x);
  }
  const double sum = std::accumulate(all.begin(), all.end(), 0.0);
  auto* summary = ctx.template Alloc<float>(values);
  summary[0] = static_cast<float>(largest);
  summary[1] = static_cast<float>(least);
  summary[2] = all.empty() ? 0 : static_cast<float>(sum / static_cast<double>(all.size()));
}

}  // namespace

SCULL_REGISTER_KERNEL(check_numerics, CPU, ALL_LAYOUT, CheckNumerics, SCULL_REALS);

}  // namespace scull
