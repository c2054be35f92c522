#pragma once

#include <algorithm>

#include "ops/nn/window.h"

namespace scull {

enum class Interpolation { kNearest, kLinear, kCubic };

// The input positions along one axis that make an output position, and their weights.
struct InterpolationTaps {
  int count;
  int32_t index[4];
  float weight[4];
};

// A checked resize.
struct SCULL_API InterpolateSpec {
  // From any of the interpolation ops.
  explicit InterpolateSpec(const ExecutionContext& context);
  // For an op that holds its operand in another form. It needs their attributes but data_layout.
  // Newer ops step by the inverse of the scale that was given, the first ones by the sizes' ratio.
  InterpolateSpec(const ExecutionContext& context, const Image& input, bool steps_by_scale);

  constexpr InterpolationTaps Taps(int axis, int64_t i) const {
    const auto inside = [last = in.size[axis] - 1](int64_t index) {
      return static_cast<int32_t>(std::clamp<int64_t>(index, 0, last));
    };
    const auto position = static_cast<float>(i);
    float source = half_pixel ? ratio[axis] * (position + 0.5F) - 0.5F : ratio[axis] * position;
    if (method == Interpolation::kNearest || axis < in.first_axis()) {
      return {1, {inside(static_cast<int64_t>(source + (align_corners ? 0.5 : 0.0)))}, {1}};
    }
    if (method == Interpolation::kLinear) source = std::max(source, 0.0F);
    const int64_t below = source < 0 ? -1 : static_cast<int64_t>(source);
    const float t = source - static_cast<float>(below);
    if (method == Interpolation::kLinear) {
      return {2, {inside(below), inside(below + 1)}, {1 - t, t}};
    }
    // Keys' cubic convolution with a = -0.75.
    const auto near = [](float d) { return (1.25F * d - 2.25F) * d * d + 1; };
    const auto far = [](float d) { return ((-0.75F * d + 3.75F) * d - 6) * d + 3; };
    return {4,
            {inside(below - 1), inside(below), inside(below + 1), inside(below + 2)},
            {far(t + 1), near(t), near(1 - t), far(2 - t)}};
  }

  Image in;
  Image out;
  Interpolation method;
  std::array<float, 3> ratio{};  // input pixels from one output pixel to the next
  bool align_corners;
  bool half_pixel;  // pixels are areas, whose centres are mapped
};

}  // namespace scull
