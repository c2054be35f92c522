#pragma once

#include "kernels/common/place.h"
#include "ops/random/fill.h"

namespace scull {

// Allocates `out` and fills it from [min, max). Its dtype is floating or complex.
void DrawUniform(const PlaceContext& ctx, const UniformSpec& spec, DenseTensor* out);

}  // namespace scull
