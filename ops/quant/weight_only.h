#pragma once

#include <cstdint>

#include "framework/registry/execution_context.h"

namespace scull {

// A matrix of 8-bit or 4-bit levels, as Paddle packs it for the tensor cores of one architecture.
struct SCULL_API WeightOnlySpec {
  explicit WeightOnlySpec(const ExecutionContext& context);

  int bits;
  bool is_tiled;  // every architecture after the first keeps tiles of a few columns together
  int64_t rows, columns;
  int64_t group;  // rows that share a scale
};

}  // namespace scull
