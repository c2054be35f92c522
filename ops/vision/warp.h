#pragma once

// Ops that read an image at positions that the data chooses.

#include "ops/nn/conv.h"

namespace scull {

struct SCULL_API GridSampleSpec {
  enum class Padding { kZeros, kBorder, kReflection };

  explicit GridSampleSpec(const ExecutionContext& context);

  Image in;
  Image out;
  bool nearest;
  bool ties_to_even;  // if nearest; else away from zero
  bool align_corners;
  Padding padding;
};

struct SCULL_API DeformableConvSpec {
  explicit DeformableConvSpec(const ExecutionContext& context);

  ConvSpec conv;
  int64_t offset_groups;  // runs of input channels that move together
};

}  // namespace scull
