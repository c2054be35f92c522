#include "framework/os/log_gamma.h"

#include <cmath>

namespace scull {

double LogOfGamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

}  // namespace scull
