// Reads an image between its pixels. Vectors run along the points.
#pragma once

#include "kernels/cpu/simd/common.h"

namespace scull::simd {

inline constexpr int64_t kMostPoints = 256;

struct Sampling {
  const float* image;  // a plane for each channel, of under 2^31 pixels
  int64_t channels, height, width;
  bool align_corners;
  bool extends_border;  // or else there are zeros around the image
  const float* points;  // x and y of each, which run from -1 to 1
  int64_t count;
  float* out;
  int64_t out_stride;  // between channels
};
void Sample(const Sampling& sampling);

}  // namespace scull::simd
