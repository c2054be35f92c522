#pragma once

#include "ops/random/seed.h"

namespace scull {

struct SCULL_API RandomDropoutSpec : SeedSpec {
  explicit RandomDropoutSpec(const ExecutionContext& context);

  float probability;
  float divisor;  // of the elements that stay
};

}  // namespace scull
