#pragma once

#include "framework/program/program.h"

namespace scull {

// Mixed-precision exports compute in float16 or bfloat16, which few kernels do. In a verified
// program, an op that reads such a variable and has no kernel for it gets casts to float32 and
// back. So each op rounds its result once, as a GPU that accumulates in float32 does.
void LowerHalfPrecision(Program& program);

}  // namespace scull
