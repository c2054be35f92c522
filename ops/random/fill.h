#pragma once

#include "ops/random/seed.h"

namespace scull {

struct SCULL_API UniformSpec : SeedSpec {
  explicit UniformSpec(const ExecutionContext& context);

  float min, max;
};

// Then `count` elements, `stride` apart, are set to `value`.
struct SCULL_API UniformWithDiagonalSpec : UniformSpec {
  explicit UniformWithDiagonalSpec(const ExecutionContext& context);

  int64_t count, stride;
  float value;
};

struct SCULL_API GaussianSpec : SeedSpec {
  explicit GaussianSpec(const ExecutionContext& context);

  float mean, deviation;
};

struct SCULL_API TruncatedGaussianSpec : GaussianSpec {
  explicit TruncatedGaussianSpec(const ExecutionContext& context);

  float min, max;
};

struct SCULL_API ExponentialSpec : SeedSpec {
  explicit ExponentialSpec(const ExecutionContext& context);

  float rate;
};

struct SCULL_API RandomIntegerSpec : SeedSpec {
  explicit RandomIntegerSpec(const ExecutionContext& context);

  int64_t low, high;
};

}  // namespace scull
