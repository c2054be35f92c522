#pragma once

// Paddle's fused ops have no kernels here. Each is spelled out in ordinary ops, which every device
// runs and which our own passes fuse again.

#include <string_view>

#include "framework/program/program.h"

namespace scull {

// Also spells out what Paddle's passes fuse into ordinary ops. It leaves a program with missing ops
// as it is, for the verifier to list them.
void LowerFusedOps(Program& program);

// False if a user's op has taken the name.
SCULL_API bool IsLoweredOp(std::string_view type);

}  // namespace scull
