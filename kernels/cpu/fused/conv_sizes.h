// The sizes of a fused convolution, as the SIMD routines take them.
#pragma once

#include "kernels/cpu/simd/conv.h"
#include "ops/fused/conv.h"

namespace scull::tuned {

// Without the sizes of the images.
inline simd::Conv ToConv(const fused::FilterSpec& filter) {
  return {.window = {.height = filter.shape[2],
                     .width = filter.shape[3],
                     .stride_y = filter.strides[0],
                     .stride_x = filter.strides[1],
                     .dilation_y = filter.dilations[0],
                     .dilation_x = filter.dilations[1]},
          .in_channels = filter.in_channels,
          .out_channels = filter.out_channels,
          .groups = filter.groups,
          .planar_input = filter.planar_input};
}

inline simd::Conv ToConv(const fused::FusedConvSpec& spec) {
  simd::Conv conv = ToConv(spec.filter);
  simd::Window& w = conv.window;
  w.batch = spec.conv.in.batch;
  w.in_height = spec.conv.in.size[kHeight];
  w.in_width = spec.conv.in.size[kWidth];
  w.out_height = spec.conv.out.size[kHeight];
  w.out_width = spec.conv.out.size[kWidth];
  w.pad_top = spec.conv.window[kHeight].pad_before;
  w.pad_left = spec.conv.window[kWidth].pad_before;
  return conv;
}

}  // namespace scull::tuned
