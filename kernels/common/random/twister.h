#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <random>
#include <utility>

namespace scull {

// The very numbers that Paddle draws on a CPU under Linux for an op with a `seed` of its own. Each
// follows from the last, so only the host can draw them. The standard fixes the engine's bits but
// not what its distributions make of them, so that is spelled out here.
template <typename T>
class Twister {
 public:
  explicit Twister(uint64_t seed) : engine_(seed) {}

  T Uniform(T min, T max) { return Unit() * (max - min) + min; }

  // Marsaglia's polar method, which makes two at a time.
  T Normal() {
    if (spare_) return *std::exchange(spare_, std::nullopt);
    while (true) {
      const T x = 2 * Unit() - 1;
      const T y = 2 * Unit() - 1;
      const T square = x * x + y * y;
      if (square > 1 || square == 0) continue;
      const T scale = std::sqrt(-2 * std::log(square) / square);
      spare_ = x * scale;
      return y * scale;
    }
  }

 private:
  T Unit() {
    constexpr T kLargest = 1 - std::numeric_limits<T>::epsilon() / 2;
    return std::min(static_cast<T>(engine_()) * T(0x1p-64), kLargest);
  }

  std::mt19937_64 engine_;
  std::optional<T> spare_;
};

}  // namespace scull
