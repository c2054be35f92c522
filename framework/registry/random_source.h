#pragma once

#include <cstdint>

#include "framework/core/export.h"
#include "framework/core/random_bits.h"

namespace scull::detail {

// Gives each call of a random op a key for its RandomBits. Until it is seeded, and again after a
// fork, it seeds itself from the system.
class RandomSource {
 public:
  void Seed(uint64_t seed);
  SCULL_API uint64_t NextKey();

 private:
  static constexpr int kUnseeded = -1;

  RandomBits keys_{0};
  int seeded_in_ = kUnseeded;  // the fork generation
};

}  // namespace scull::detail
