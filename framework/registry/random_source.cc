#include "framework/registry/random_source.h"

#include <random>

#include "framework/os/fork.h"
#include "framework/registry/op_host.h"

namespace scull {

void detail::RandomSource::Seed(uint64_t seed) {
  keys_ = RandomBits(seed);
  seeded_in_ = ForkGeneration();
}

uint64_t detail::RandomSource::NextKey() {
  if (seeded_in_ != ForkGeneration()) {
    std::random_device system;
    Seed(std::uniform_int_distribution<uint64_t>()(system));
  }
  return keys_.Next();
}

detail::RandomSource& OpHost::random_source() {
  thread_local detail::RandomSource source;
  return source;
}

}  // namespace scull
