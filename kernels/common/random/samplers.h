#pragma once

// One number from each distribution. Every sampler ends, whatever its parameters.

#include <cmath>

#include "framework/core/random_bits.h"
#include "kernels/common/place.h"

namespace scull {

// Box and Muller's method.
SCULL_DEVICE inline double DrawNormal(RandomBits& bits) {
  const double radius = std::sqrt(-2 * std::log(bits.Unit()));
  return radius * std::cos(6.283185307179586 * bits.Unit());
}

// Marsaglia and Tsang's method, for a shape of at least 1.
SCULL_DEVICE inline double DrawGamma(RandomBits& bits, double shape) {
  if (!std::isfinite(shape)) return shape;
  const double d = shape - 1.0 / 3;
  const double c = 1 / (3 * std::sqrt(d));
  while (true) {
    const double x = DrawNormal(bits);
    const double v = (1 + c * x) * (1 + c * x) * (1 + c * x);
    if (v <= 0) continue;
    const double u = bits.Unit();
    if (u < 1 - 0.0331 * x * x * x * x) return d * v;
    if (std::log(u) < x * x / 2 + d * (1 - v + std::log(v))) return d * v;
  }
}

// For any shape. A small one gives numbers that only their logarithm can tell apart.
SCULL_DEVICE inline double DrawLogGamma(RandomBits& bits, double shape) {
  if (shape >= 1) return std::log(DrawGamma(bits, shape));
  if (!(shape > 0)) return shape == 0 ? -INFINITY : NAN;
  const double larger = std::log(DrawGamma(bits, shape + 1));
  return larger + std::log(bits.Unit()) / shape;
}

// The two below make this many trials one by one. They first get there in a few steps, each of
// which draws where one of the middle events falls (Knuth, Seminumerical Algorithms, 3.4.1).
inline constexpr double kFewTrials = 24;

// `trials` must be finite and whole.
SCULL_DEVICE inline double DrawBinomial(RandomBits& bits, double trials, double probability) {
  double successes = 0;
  while (trials > kFewTrials && probability > 0 && probability < 1) {
    const double lower = 1 + std::floor(trials / 2), upper = trials + 1 - lower;
    const double below = DrawGamma(bits, lower);
    const double middle = below / (below + DrawGamma(bits, upper));
    if (middle >= probability) {
      trials = lower - 1;
      probability /= middle;
    } else {
      successes += lower;
      trials = upper - 1;
      probability = (probability - middle) / (1 - middle);
    }
  }
  if (!(probability > 0 && probability < 1)) return successes + (probability >= 1 ? trials : 0);
  for (int i = 0; i < trials; ++i) successes += bits.Unit() < probability;
  return successes;
}

SCULL_DEVICE inline double DrawPoisson(RandomBits& bits, double mean) {
  if (mean == INFINITY) return mean;
  double count = 0;
  while (mean > kFewTrials) {
    const double events = std::floor(0.875 * mean);
    const double time = DrawGamma(bits, events);
    if (time >= mean) return count + DrawBinomial(bits, events - 1, mean / time);
    count += events;
    mean -= time;
  }
  const double end = std::exp(-mean);
  for (double product = bits.Unit(); product > end; product *= bits.Unit()) ++count;
  return count;
}

template <typename T, typename Draw>
struct DrawElement {
  SCULL_DEVICE void operator()(int64_t i) const {
    RandomBits bits(key, i);
    out[i] = static_cast<T>(draw(bits, i));
  }

  uint64_t key;
  Draw draw;
  T* out;
};

// Allocates `out` and sets element i to `draw(bits, i)`, where the bits depend only on `key` and i.
template <typename T, typename Draw>
void DrawEach(const PlaceContext& ctx, uint64_t key, const Draw& draw, double cost,
              DenseTensor* out) {
  ctx.Launch(out->numel(), DrawElement<T, Draw>{key, draw, ctx.Alloc<T>(out)}, cost);
}

}  // namespace scull
