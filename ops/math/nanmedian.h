#pragma once

#include <bitset>

#include "framework/registry/execution_context.h"

namespace scull {

struct NanMedianSpec {
  explicit NanMedianSpec(const ExecutionContext& context);

  std::bitset<DDim::kMaxRank> reduces;
  DDim reduced;   // the shape of X, with a 1 for each of those axes
  bool averages;  // the two middle elements, and gives both indices; or else takes the lower
};

}  // namespace scull
