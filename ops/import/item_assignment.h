#pragma once

#include "framework/program/program.h"

namespace scull {

// `out[i] = x` costs only the size of x if nothing reads the old `out` afterwards. Paddle writes it
// in two forms that do read it. This rewrites those, in a program whose names are its own.
void LowerItemAssignments(Program& program);

}  // namespace scull
