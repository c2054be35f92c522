#pragma once

#include "framework/core/tensor.h"

namespace scull {

// The sequences of a batch, longest first, so that those still running at any step are the first.
// It is held as an int64 tensor on the host, with the index and the length of a sequence in each
// row, under the levels of LoD that are above the sequences.
class SCULL_API RankTable {
 public:
  // Throws unless the tensor is such a table.
  explicit RankTable(const DenseTensor& tensor);

  int64_t count() const { return tensor_.dims()[0]; }
  int64_t index(int64_t rank) const { return rows_[2 * rank]; }
  int64_t length(int64_t rank) const { return rows_[2 * rank + 1]; }
  int64_t longest() const { return count() > 0 ? length(0) : 0; }
  int64_t CountRunningAt(int64_t step) const;
  const LoD& outer_levels() const { return tensor_.lod(); }

 private:
  const DenseTensor& tensor_;
  const int64_t* rows_;
};

}  // namespace scull
