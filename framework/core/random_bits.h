#pragma once

#include <cstdint>

#include "framework/core/index_guard.h"

namespace scull {

// The SplitMix64 generator. Its n-th number is a hash of a key and n, so each element of a tensor
// can start a sequence of its own, whichever thread or device draws it.
class RandomBits {
 public:
  SCULL_DEVICE explicit RandomBits(uint64_t key, uint64_t index = 0)
      : counter_(Hash(Hash(key) + index * kStep)) {}

  SCULL_DEVICE uint64_t Next() { return Hash(counter_ += kStep); }

  // In [0, bound), all equally likely.
  SCULL_DEVICE uint64_t Below(uint64_t bound) {
    const uint64_t uneven = -bound % bound;
    uint64_t bits = Next();
    while (bits < uneven) bits = Next();
    return bits % bound;
  }

  // In (0, 1), so that it has a logarithm.
  SCULL_DEVICE double Unit() { return (static_cast<double>(Next() >> 12) + 0.5) * 0x1p-52; }

 private:
  static constexpr uint64_t kStep = 0x9e3779b97f4a7c15;

  SCULL_DEVICE static uint64_t Hash(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t counter_;
};

}  // namespace scull
