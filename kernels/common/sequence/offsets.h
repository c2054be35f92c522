#pragma once

// How a functor finds the sequence that a row is in.

#include "kernels/common/place.h"
#include "ops/sequence/sequence.h"

namespace scull {

// The offsets of the sequences of `x`, where a functor can read them.
inline DenseTensor OffsetsOf(const PlaceContext& ctx, const DenseTensor& x) {
  static_assert(sizeof(size_t) == sizeof(int64_t));
  const std::span<const size_t> offsets = Sequences(x, "X").offsets();
  DenseTensor tensor(DataType::kInt64, {std::ssize(offsets)});
  ctx.CopyFromHost(ctx.Alloc(&tensor), offsets.data(), offsets.size_bytes());
  return tensor;
}

// The sequence that a row is in.
SCULL_DEVICE inline int64_t SequenceOf(int64_t row, const int64_t* offsets, int64_t count) {
  int64_t low = 0;
  while (count - low > 1) {
    const int64_t middle = (low + count) / 2;
    (offsets[middle] <= row ? low : count) = middle;
  }
  return low;
}

}  // namespace scull
