#pragma once

#include "ops/tensor/walk.h"

namespace scull {

SCULL_API WalkChooser FrameWalk;

// The geometry of overlap_add. Out is [signals, samples, channels], and one of the two outer sizes
// is 1.
struct SCULL_API OverlapSpec {
  explicit OverlapSpec(const ExecutionContext& context);

  int64_t frames, frame_length, hop, samples, channels;
  int64_t frame_stride, sample_stride;  // in X
  DDim out;
};

}  // namespace scull
