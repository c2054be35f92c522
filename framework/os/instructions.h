#pragma once

#include <cstdint>

namespace scull {

// Whether the CPU can add four products of bytes to each lane of a vector of this many bits: VNNI
// on x86, and the dot product extension on ARM. Highway 1.0.3 does not say.
bool HasByteDotProducts(int vector_bits);

// While it lives, this thread's arithmetic takes subnormal numbers for 0. Trained networks have
// dead channels full of them, and on many CPUs each costs a hundred cycles.
class FlushingSubnormals {
 public:
  FlushingSubnormals();
  ~FlushingSubnormals();
  FlushingSubnormals(const FlushingSubnormals&) = delete;
  FlushingSubnormals& operator=(const FlushingSubnormals&) = delete;

 private:
  uint64_t earlier_mode_;
};

}  // namespace scull
