// Helpers for testing the SIMD routines against formulas, on every target.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "kernels/cpu/simd/common.h"
#include "kernels/cpu/simd/targets.h"
#include "tests/testing.h"

#include <hwy/targets.h>

namespace scull::testing {

// Runs `body` once for each instruction set that is both compiled and supported by this CPU.
template <typename Body>
void ForEachTarget(const Body& body) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } restore;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    INFO("target " << hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
}

// A reproducible stream of numbers.
class Dice {
 public:
  int64_t Between(int64_t low, int64_t high) { return low + Next() % (high - low + 1); }
  int64_t OneOf(std::initializer_list<int64_t> values) {
    return values.begin()[Next() % values.size()];
  }
  std::vector<float> Floats(int64_t count, float bound = 1) {
    std::vector<float> values(count);
    for (float& value : values) value = bound * (static_cast<float>(Next()) / (1 << 23) - 1);
    return values;
  }

 private:
  int64_t Next() { return (state_ = state_ * 1664525 + 1013904223) >> 8; }
  uint32_t state_ = 1;
};

// Memory for a routine to write: NaN at first, between margins that must not change.
class Guarded {
 public:
  explicit Guarded(int64_t size) : floats_(size + 2 * kMargin, kMark) {
    std::fill_n(data(), size, NAN);
  }
  ~Guarded() {
    CHECK(std::count(floats_.begin(), floats_.begin() + kMargin, kMark) == kMargin);
    CHECK(std::count(floats_.end() - kMargin, floats_.end(), kMark) == kMargin);
  }
  float* data() { return floats_.data() + kMargin; }

 private:
  static constexpr int64_t kMargin = 64;
  static constexpr float kMark = -12345;
  std::vector<float> floats_;
};

// Chooses the image and the padding for a window whose other sizes are set.
inline simd::Window Place(Dice& dice, simd::Window w, int64_t largest) {
  const int64_t tall = (w.height - 1) * w.dilation_y + 1, wide = (w.width - 1) * w.dilation_x + 1;
  w.batch = dice.Between(1, 2);
  w.pad_top = dice.Between(0, tall);
  w.pad_left = dice.Between(0, wide);
  w.in_height = dice.Between(1, largest);
  w.in_width = dice.Between(1, 2 * largest);
  w.out_height =
      std::max<int64_t>(w.in_height + w.pad_top + dice.Between(0, 3) - tall, 0) / w.stride_y + 1;
  w.out_width =
      std::max<int64_t>(w.in_width + w.pad_left + dice.Between(0, 3) - wide, 0) / w.stride_x + 1;
  return w;
}

inline simd::Window AnyWindow(Dice& dice, int64_t most_dilation) {
  return {.height = dice.OneOf({1, 2, 3, 3, 5, 8}),
          .width = dice.OneOf({1, 2, 3, 3, 5, 5, 7}),
          .stride_y = dice.OneOf({1, 1, 2, 3}),
          .stride_x = dice.OneOf({1, 1, 2, 2, 3}),
          .dilation_y = dice.OneOf({1, 1, most_dilation}),
          .dilation_x = dice.OneOf({1, 1, 1, most_dilation})};
}

inline void CheckClose(const float* got, const std::vector<double>& want, double tolerance) {
  size_t i = 0;
  while (i < want.size() && std::abs(got[i] - want[i]) <= tolerance * (1 + std::abs(want[i]))) ++i;
  INFO("element " << i << ": " << (i < want.size() ? got[i] : 0) << " should be "
                  << (i < want.size() ? want[i] : 0));
  REQUIRE(i == want.size());
}

inline constexpr int kActivationKinds = static_cast<int>(simd::ActivationKind::kTanh) + 1;

inline simd::Activation SomeActivation(int64_t number) {
  const bool affine = number / kActivationKinds % 2 == 1;
  return {static_cast<simd::ActivationKind>(number % kActivationKinds), 0.2f, 0.6f,
          affine ? 1.5f : 1, affine ? -0.25f : 0};
}

inline double Activated(const simd::Activation& activation, double x, double slope) {
  const double alpha = activation.alpha, beta = activation.beta;
  const double gate = std::clamp(alpha * x + beta, 0.0, 1.0), sigmoid = 1 / (1 + std::exp(-x));
  const double cubic = std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x);
  const double by_kind[kActivationKinds] = {x,
                                            std::clamp(x, alpha, beta),
                                            x * gate,
                                            gate,
                                            x < 0 ? alpha * x : x,
                                            x < 0 ? slope * x : x,
                                            sigmoid,
                                            x * sigmoid,
                                            x * std::erfc(-x / std::sqrt(2)) / 2,
                                            x * (1 + std::tanh(cubic)) / 2,
                                            std::tanh(x)};
  return activation.scale * by_kind[static_cast<int>(activation.kind)] + activation.shift;
}

}  // namespace scull::testing
