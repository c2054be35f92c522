#pragma once

#include <cmath>

#include "framework/core/index_guard.h"

namespace scull {

// Newton's method on log(erfc(y)), which is nearly a parabola, so it converges even in the tails.
template <typename T>
struct ErfInverse {
  SCULL_DEVICE T operator()(T x) const {
    const double target = std::log1p(-std::abs(static_cast<double>(x)));
    double y = std::sqrt(-target);
    for (int step = 0; step < 8 && std::isfinite(y); ++step) {
      const double tail = std::erfc(y);
      const double log_tail = y < 0.5 ? std::log1p(-std::erf(y)) : std::log(tail);
      y += (log_tail - target) * tail * std::exp(y * y) * 0.886226925452758;  // sqrt(pi) / 2
    }
    return std::copysign(static_cast<T>(y), x);
  }
};

}  // namespace scull
