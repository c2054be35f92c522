#pragma once

#include "ops/random/seed.h"

namespace scull {

struct SCULL_API MultinomialSpec : SeedSpec {
  explicit MultinomialSpec(const ExecutionContext& context);

  int64_t samples;
  bool puts_back;
};

struct SCULL_API ClassSampleSpec : SeedSpec {
  explicit ClassSampleSpec(const ExecutionContext& context);

  int64_t classes, samples;
};

}  // namespace scull
