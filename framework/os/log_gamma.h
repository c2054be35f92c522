#pragma once

#include "framework/core/export.h"

namespace scull {

// For any number of threads at once, where std::lgamma may write the sign to a global.
SCULL_API double LogOfGamma(double x);

}  // namespace scull
