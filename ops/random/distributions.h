#pragma once

#include "ops/random/seed.h"

namespace scull {

struct SCULL_API GumbelSpec : SeedSpec {
  explicit GumbelSpec(const ExecutionContext& context);

  float temperature;
  bool is_hard;
  int axis;
};

}  // namespace scull
