#pragma once

#include "ops/sequence/sequence.h"

namespace scull {

// A batch of images of different sizes. Each is one sequence of X, channel after channel, and is as
// high as a sequence of ROW and as wide as one of COLUMN.
struct RaggedImages {
  RaggedImages(const DenseTensor& x, const DenseTensor& row, const DenseTensor& column)
      : elements(x, "X"), rows(row, "ROW"), columns(column, "COLUMN") {}

  Sequences elements, rows, columns;
};

// The stops of a window whose centre visits every `stride`-th of `length` positions.
inline int64_t CountCentres(int64_t length, int64_t stride) {
  return (length + stride - 1) / stride;
}

}  // namespace scull
