// Between real numbers and the levels of a quantised model.
#pragma once

#include "kernels/cpu/simd/common.h"
#include "ops/fused/rounding.h"

namespace scull::simd {

using fused::Rounding;

// The first two round exactly as the plain kernels do. `out` may be `in`.
void Round(const Rounding& rounding, const float* in, int64_t count, float* out);
void Quantize(const Rounding& rounding, const float* in, int64_t count, int8_t* out);
void Dequantize(float step, const int8_t* in, int64_t count, float* out);

}  // namespace scull::simd
