#pragma once

// The ways to compute a fused convolution. conv.cc chooses one for each filter.

#include "kernels/common/device/epilogue.h"
#include "kernels/common/device/library.h"

namespace scull {

// How far apart a packed filter's weights lie.
struct FilterSteps {
  int64_t out, tap, in;
};

struct ConvJob {
  ConvSpec conv;
  FilterSteps steps;
  Floats input, filter;
  Epilogue epilogue;
  FloatOutput output;
};

// A thread for each few outputs. It takes any filter, and is the best there is for those with so
// little arithmetic that memory sets the pace.
void ConvolveByThreads(const PlaceContext& ctx, const ConvJob& job);

// Writes out the input under each window as a row of a matrix, unless the input is that already.
// The filter has one group, and a row for each output channel.
void ConvolveByPatches(const PlaceContext& ctx, const ConvJob& job);

// For a transposed filter with a row for each input channel: a product gives what each pixel adds
// to its window. The input has the filter's dtype.
void ConvolveBySpreading(const PlaceContext& ctx, const ConvJob& job);

}  // namespace scull
