#pragma once

#include <cstddef>
#include <vector>

#include "ops/tensor/walk.h"

namespace scull {

// Where set_value writes, and what.
struct SCULL_API SetValueSpec : Walk {
  explicit SetValueSpec(const ExecutionContext& context);
  DDim value_dims;                // these broadcast to `space`
  std::vector<std::byte> listed;  // the value, unless it is an input
};

// The shape of a value that is assigned to `target`, less the leading 1s that NumPy lets it have.
SCULL_API DDim AssignedShape(DDim value, const DDim& target);

}  // namespace scull
