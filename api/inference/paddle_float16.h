#pragma once

// The half-width reals that Paddle's tensors take: their bits, and conversions from and to float.

#include <cstdint>

namespace phi {
namespace dtype {

struct float16 {
  float16() = default;
  explicit float16(float value);
  operator float() const;
  uint16_t x;
};

struct bfloat16 {
  bfloat16() = default;
  explicit bfloat16(float value);
  operator float() const;
  uint16_t x;
};

}  // namespace dtype
}  // namespace phi
