#pragma once

#include "framework/registry/execution_context.h"

namespace scull {

// The settings of fft_c2c, fft_r2c and fft_c2r.
struct FftSpec {
  explicit FftSpec(const ExecutionContext& context);

  // What a transform of this many points is multiplied by.
  double ScaleFor(int64_t points) const;

  DDim axes;    // a real signal has half a spectrum along the last of these
  DDim signal;  // the shape of the whole spectrum, and of a real signal
  DDim out;
  bool forward;
  double exponent;  // of the number of points, in the scale
};

}  // namespace scull
