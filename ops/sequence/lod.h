#pragma once

// A LoD of several levels is a tree. Its nodes at one level are that level's "parts", and below the
// last level the parts are the tensor's rows.

#include "framework/core/tensor.h"

namespace scull {

inline int64_t CountParts(const DenseTensor& tensor, size_t level) {
  return level < tensor.lod().size() ? std::ssize(tensor.lod()[level]) - 1 : tensor.dims().at(0);
}

// The level at which a tensor has `count` parts: its first, or else its rows. An output inherits a
// LoD from any of its inputs, so a tensor that is plain rows in Paddle may have one here.
inline size_t LevelWithParts(const DenseTensor& tensor, int64_t count, const char* what) {
  if (CountParts(tensor, 0) == count) return 0;
  SCULL_ENFORCE(tensor.dims()[0] == count, what, " has ", CountParts(tensor, 0),
                tensor.lod().empty() ? " rows" : " sequences", ", not ", count);
  return tensor.lod().size();
}

// The row at which each part of a level starts.
inline std::vector<size_t> RowOffsets(const LoD& lod, size_t level) {
  std::vector<size_t> offsets = lod[level];
  while (++level < lod.size()) {
    for (size_t& offset : offsets) offset = lod[level][offset];
  }
  return offsets;
}

struct RowRange {
  int64_t first, count;
};

// Adds parts [begin, end) of a level of `from`, with all below them, to `to`. Returns their rows.
inline RowRange AppendParts(const LoD& from, size_t level, size_t begin, size_t end, LoD& to) {
  to.resize(from.size() - level, std::vector<size_t>(1));
  for (std::vector<size_t>& target : to) {
    const std::vector<size_t>& source = from[level++];
    for (size_t i = begin; i < end; ++i) {
      target.push_back(target.back() + source[i + 1] - source[i]);
    }
    begin = source[begin];
    end = source[end];
  }
  return {static_cast<int64_t>(begin), static_cast<int64_t>(end - begin)};
}

}  // namespace scull
