#pragma once

#include <optional>
#include <vector>

#include "framework/core/tensor.h"

namespace scull {

// Weights as whole numbers from -127 to 127, times a step for each filter.
struct WeightLevels {
  DenseTensor levels;  // int8, one filter after another
  std::vector<float> steps;
};

// Exports store quantised weights in many ways, but all of them fold to floats that lie on a grid.
// This finds the grid of each filter, if all have one. Filters are slices along axis 0, or
// the columns of a matrix.
std::optional<WeightLevels> FindLevels(const DenseTensor& weights, int axis = 0);

}  // namespace scull
