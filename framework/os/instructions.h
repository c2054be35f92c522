#pragma once

namespace scull {

// Whether the CPU can add four products of bytes to each lane of a vector of this many bits: VNNI
// on x86, and the dot product extension on ARM. Highway 1.0.3 does not say.
bool HasByteDotProducts(int vector_bits);

}  // namespace scull
