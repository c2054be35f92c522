#pragma once

#include <array>
#include <vector>

#include "framework/registry/execution_context.h"

namespace scull {

// Where the cells of a feature map lie. Pairs are (x, y), and boxes (left, top, right, bottom).
struct AnchorGrid {
  int64_t rows = 0;
  int64_t columns = 0;
  std::array<float, 2> step{};
  std::array<float, 2> first_centre{};
  std::array<float, 2> unit{1, 1};  // what coordinates are divided by
  std::array<float, 4> lowest{};    // what they are then held to
  std::array<float, 4> highest{};
  std::array<float, 4> variances{};
};

// prior_box, density_prior_box and anchor_generator all lay the same boxes around every cell.
struct SCULL_API AnchorSpec {
  explicit AnchorSpec(const ExecutionContext& context);

  AnchorGrid grid;
  std::vector<std::array<float, 4>> boxes;  // in pixels from a cell's centre
};

}  // namespace scull
