#include "api/lite/power_mode.h"

#include <algorithm>

namespace scull {

std::vector<int> CoresFor(paddle::lite_api::PowerMode mode, const std::string& cpu_folder) {
  using enum paddle::lite_api::PowerMode;
  if (mode == LITE_POWER_NO_BIND) return {};
  const std::vector<int64_t> capacities = CoreCapacities(cpu_folder);
  if (capacities.empty()) return {};

  const auto [least, most] = std::ranges::minmax(capacities);
  const bool wants_slow = mode == LITE_POWER_LOW || mode == LITE_POWER_RAND_LOW;
  std::vector<int> cores;
  for (int core = 0; core < std::ssize(capacities); ++core) {
    if (mode == LITE_POWER_FULL || least == most || (capacities[core] == least) == wants_slow) {
      cores.push_back(core);
    }
  }
  return cores;
}

}  // namespace scull
