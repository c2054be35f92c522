#pragma once

#include "kernels/common/place.h"

namespace scull {

// The same values as another dtype, on the context's place. It is a view if nothing changes.
DenseTensor CastTo(const PlaceContext& ctx, const DenseTensor& tensor, DataType dtype);

}  // namespace scull
