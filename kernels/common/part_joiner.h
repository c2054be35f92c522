#pragma once

#include "kernels/common/place.h"
#include "ops/sequence/lod.h"

namespace scull {

// Makes one tensor, with its LoD, of sequences or rows from others. These may be on the host or on
// the context's place, and must outlive the joiner.
class PartJoiner {
 public:
  // Adds one part of a level, as lod.h counts them.
  void Add(const DenseTensor& tensor, size_t level, int64_t part);

  // All parts must have rows like those of `like`. The levels of `outer` go above the parts' own.
  DenseTensor Join(const PlaceContext& ctx, const DenseTensor& like, LoD outer = {}) const;

 private:
  struct Run {
    const DenseTensor* tensor;
    RowRange rows;
  };

  std::vector<Run> runs_;
  LoD lod_;
  int64_t rows_ = 0;
};

}  // namespace scull
