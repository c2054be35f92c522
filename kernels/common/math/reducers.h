#pragma once

// The reducers that reductions and scans share.

#include <cmath>
#include <limits>

#include "kernels/common/binary_functors.h"
#include "kernels/common/reduce.h"

namespace scull::math {

template <typename T>
struct Total {
  SCULL_DEVICE void operator()(T x) { sum += x; }
  SCULL_DEVICE void Merge(const Total& other) { sum += other.sum; }
  SCULL_DEVICE Accumulator<T> Result(int64_t) const { return sum; }
  Accumulator<T> sum = 0;
};

template <typename T>
struct Mean {
  SCULL_DEVICE void operator()(T x) { sum += x; }
  SCULL_DEVICE void Merge(const Mean& other) { sum += other.sum; }
  SCULL_DEVICE Accumulator<T> Result(int64_t count) const {
    return Div<Accumulator<T>>()(sum, static_cast<Accumulator<T>>(count));
  }
  Accumulator<T> sum = 0;
};

template <typename T>
struct Product {
  SCULL_DEVICE void operator()(T x) { product *= x; }
  SCULL_DEVICE Accumulator<T> Result(int64_t) const { return product; }
  Accumulator<T> product = 1;
};

template <typename T>
inline constexpr T kLowest =
    std::is_integral_v<T> ? std::numeric_limits<T>::lowest() : -std::numeric_limits<T>::infinity();
template <typename T>
inline constexpr T kHighest =
    std::is_integral_v<T> ? std::numeric_limits<T>::max() : std::numeric_limits<T>::infinity();

// Keeps the sum relative to the largest element so far, so that it cannot overflow.
template <typename T>
struct LogSumExp {
  SCULL_DEVICE void operator()(double x) {
    if (x > peak) {
      sum = sum * std::exp(peak - x) + 1;
      peak = x;
    } else {
      sum += x == peak ? 1 : std::exp(x - peak);
    }
  }
  SCULL_DEVICE double Result(int64_t) const { return peak + std::log(sum); }
  double peak = kLowest<double>, sum = 0;
};

// Sums any dtype. The elements take the result's dtype before they are added.
void AddUp(const PlaceContext& ctx, const DenseTensor& x, const ReduceWalk& walk, DenseTensor* out);

}  // namespace scull::math
