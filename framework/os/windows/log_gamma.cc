#include "framework/os/log_gamma.h"

#include <cmath>

namespace scull {

double LogOfGamma(double x) { return std::lgamma(x); }

}  // namespace scull
