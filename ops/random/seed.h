#pragma once

#include "framework/registry/operator.h"
#include "framework/registry/random_source.h"

namespace scull {

// Paddle's rule: an op whose `seed` is not 0 draws the same numbers at every call. Any other draws
// from the predictor's sequence. The specs of random ops start from this.
struct SeedSpec {
  explicit SeedSpec(const ExecutionContext& context)
      : seed(context.op().HasAttr("seed") ? context.Attr<int>("seed") : 0),
        source(&context.random_source()) {}

  uint64_t NextKey() const { return seed != 0 ? static_cast<uint64_t>(seed) : source->NextKey(); }

  int64_t seed;
  detail::RandomSource* source;
};

}  // namespace scull
