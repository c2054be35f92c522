#pragma once

// Quantised models are run in floating point: a quantised tensor holds whole numbers as reals. A
// scale is the real value that the highest level stands for.

#include "framework/registry/execution_context.h"

namespace scull {

// Which scale applies to an element. One scale for the whole tensor is a single channel.
struct ScaleLayout {
  // A negative axis means the whole tensor.
  ScaleLayout(const DDim& dims, int axis);

  int64_t outer = 1;
  int64_t channels = 1;
  int64_t inner = 1;
};

// Settings of the ops that round: the fake_quantize family and quantize_linear.
struct SCULL_API QuantizeSpec {
  explicit QuantizeSpec(const ExecutionContext& context);

  ScaleLayout layout;
  float lowest;
  float highest;
  bool ties_to_even;  // else away from zero, and then the lowest level is -highest
  bool dequantizes;   // goes back to real values afterwards
  bool only_observes;
};

// Settings of the ops that turn levels into X * scale / range.
struct SCULL_API DequantizeSpec {
  explicit DequantizeSpec(const ExecutionContext& context);

  ScaleLayout layout;
  float range = 1;
  bool only_observes = false;
};

}  // namespace scull
