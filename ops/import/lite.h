#pragma once

#include "framework/program/program.h"

namespace scull {

// Whether Paddle-Lite's converter wrote the program, in whatever format.
bool IsLiteProgram(const Program& program);

// Rewrites Paddle-Lite's fused and int8 ops as ordinary ones, which Paddle too
// can run. An int8 activation becomes a float32 tensor of whole numbers. Throws, naming them all,
// if there are ops that only one device can run.
void LowerLiteOps(Program& program);

}  // namespace scull
