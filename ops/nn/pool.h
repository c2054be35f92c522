#pragma once

#include <algorithm>

#include "ops/nn/window.h"

namespace scull {

// What one output of a pool covers along one axis.
struct PoolSpan {
  int64_t begin;  // inside the image
  int64_t end;
  int64_t divisor;  // this axis's share of what a mean divides by
};

// A checked pool. A global one is a window the size of the image, and so is an adaptive one whose
// windows all have one size: `adaptive` stays set only where they differ.
struct SCULL_API PoolSpec {
  // From an op with the slot X and the attributes of pool2d.
  explicit PoolSpec(const ExecutionContext& context);
  // For an op that holds its operand in another form. It needs no data_format.
  PoolSpec(const ExecutionContext& context, const Image& input);

  constexpr PoolSpan Span(int axis, int64_t i) const {
    const int64_t length = in.size[axis];
    if (adaptive) {
      const int64_t begin = i * length / out.size[axis];
      const int64_t end = ((i + 1) * length + out.size[axis] - 1) / out.size[axis];
      return {begin, end, end - begin};
    }
    const int64_t start = window[axis].Start(i);
    // Paddle counts as much padding after the image as before it, whatever was asked for.
    const int64_t stop = std::min(start + window[axis].size, length + window[axis].pad_before);
    const int64_t begin = std::max<int64_t>(start, 0);
    const int64_t end = std::min(stop, length);
    return {begin, end, exclusive ? end - begin : stop - start};
  }

  bool IsGlobalMean() const {
    for (int axis = 0; axis < 3; ++axis) {
      const PoolSpan span = Span(axis, 0);
      if (span.end - span.begin != in.size[axis] || span.divisor != span.end) return false;
    }
    return !is_max && norm == 0 && out.pixels() == 1;
  }

  Image in;
  Image out;
  SlidingWindow window;  // unless adaptive
  bool is_max;
  bool exclusive;  // a mean leaves padding out
  bool adaptive;
  float norm = 0;  // if not 0, the pool takes this norm in place of the mean
};

}  // namespace scull
