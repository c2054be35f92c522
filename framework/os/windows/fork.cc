#include "framework/os/fork.h"

// Windows has no forks.

namespace scull {

int ForkGeneration() { return 0; }

ForkDelay::ForkDelay() = default;
ForkDelay::~ForkDelay() = default;

}  // namespace scull
