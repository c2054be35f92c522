#pragma once

#include "ops/nn/window.h"

namespace scull {

// A checked convolution. The filter is [outputs, inputs / groups, window...], or, if transposed,
// [inputs, outputs / groups, window...], and then the window slides over the output.
struct SCULL_API ConvSpec {
  // From an op with the slots Input, Filter and Bias, and the attributes of its kind.
  explicit ConvSpec(const ExecutionContext& context);
  // For an op that holds its operands in another form. It needs the attributes strides, paddings,
  // dilations, groups and padding_algorithm; if transposed, also output_padding and output_size.
  ConvSpec(const ExecutionContext& context, const Image& input, const DDim& filter,
           bool is_transposed);

  constexpr int64_t taps() const {
    return window[kDepth].size * window[kHeight].size * window[kWidth].size;
  }
  double Flops() const;

  Image in;
  Image out;
  SlidingWindow window;
  int64_t groups;
  bool transposed;
};

}  // namespace scull
