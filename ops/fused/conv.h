// Fused convolutions, on NHWC images. A place that wants them registers kernels for both of:
//
// _pack_filter(Filter, Scale?) -> Out
//   Runs once, at load. Filter is in Paddle's layout: [out, in / groups, height, width], or
//   [in, out, height, width] if transposed. Scale multiplies each output channel. Out is a vector
//   whose size and layout are the kernel's own affair.
// _conv2d(X, Filter, Bias?, Slopes?, Residual?) -> Out
//   Filter is what _pack_filter gave for the same attributes. Out is NHWC. See epilogue.h.
//
// It may add:
//
// _separable_conv2d(X, ExpandFilter?, ExpandBias?, Filter, DepthwiseBias?, ProjectFilter?, Bias?,
//                   Slopes?, Residual?) -> Out
//   A depthwise _conv2d, with a 1x1 one before it, after it, or both. The epilogue is the last
//   one's.
// _pool2d(X) -> Out
//   pool2d of NHWC images.
//
// All keep the attributes of the plain op, but for data_format.
#pragma once

#include "ops/fused/epilogue.h"
#include "ops/nn/conv.h"

namespace scull::fused {

// What the attributes say of the filter.
struct SCULL_API FilterSpec {
  explicit FilterSpec(const ExecutionContext& context);

  DDim shape;  // in Paddle's layout
  int64_t in_channels, out_channels, groups;
  Ints strides, dilations;  // two of each
  bool transposed;          // conv2d_transpose, with one group
  bool planar_input;  // X is NCHW: a first layer, with few channels, one group and no dilation
};

// That filter over X. The output is NHWC even if the input is planar.
struct SCULL_API FusedConvSpec {
  explicit FusedConvSpec(const ExecutionContext& context);

  FilterSpec filter;
  ConvSpec conv;
  Activation activation;
};

const DDim& ImageDims(const ExecutionContext& context);  // of X
void WithWindow(OpBuilder& op);
void WithFilter(OpBuilder& op);  // the window's attributes too
double ConvFlops(const ExecutionContext& context);

}  // namespace scull::fused
