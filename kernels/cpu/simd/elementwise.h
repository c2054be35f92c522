// Element-wise arithmetic on matrices whose rows are `stride` floats apart.
#pragma once

#include "kernels/cpu/simd/common.h"
#include "ops/fused/binary_op.h"

namespace scull::simd {

// out = activation(in). `slopes` has one value for each column. `out` may be `in`.
void Activate(const Activation& activation, const float* slopes, const float* in, float* out,
              int64_t rows, int64_t columns, int64_t stride);

using fused::BinaryOp;

// An operand that may be broadcast: along columns if `repeats`, along rows if `stride` is 0.
struct Operand {
  const float* data;
  int64_t stride;
  bool repeats = false;
};

// out = a op b, with dense rows. `out` may be an operand that is not broadcast.
void Binary(BinaryOp op, Operand a, Operand b, float* out, int64_t rows, int64_t columns);

// One row of an image enlarged `factor` times, optionally added to a gated image:
// out[x][c] = small[x / factor][c] + base[x][c] * gate[c]. `base` and `gate` may be null.
struct UpsampledRow {
  const float* small;
  int64_t small_width, factor, channels;
  const float* base;
  const float* gate;
  float* out;
  int64_t out_stride;  // between pixels
};
void Upsample(const UpsampledRow& row);

// A place between two positions. If they are the same, it is a copy of that one.
struct Between {
  int32_t first, second;
  float fraction;  // of the way to the second
};

// One row of an NHWC image, resized by linear interpolation.
struct ResizedRow {
  const float* image;
  int64_t in_width, channels;
  Between y;
  const Between* columns;  // one for each pixel of the output
  int64_t out_width;
  float* out;
};
void Resize(const ResizedRow& row);

}  // namespace scull::simd
