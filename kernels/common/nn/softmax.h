#pragma once

#include "kernels/common/place.h"

namespace scull {

// Writes softmax(X), or its logarithm. The axis must not be empty. It exists for float and double.
template <typename T>
void SoftmaxAlong(const PlaceContext& ctx, const DenseTensor& x, int axis, bool takes_log,
                  DenseTensor* out);

}  // namespace scull
