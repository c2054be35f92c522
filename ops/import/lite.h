#pragma once

#include "framework/program/program.h"

namespace scull {

// Whether Paddle-Lite's converter wrote the program, in whatever format.
bool IsLiteProgram(const Program& program);

// Rewrites Paddle-Lite's fused and int8 ops as ordinary ones, which Paddle too
// can run. An int8 activation becomes a float32 tensor of whole numbers. Throws, naming them all,
// if there are ops that only one device can run.
void LowerLiteOps(Program& program);

// Makes the variables of a program from Paddle-Lite's converter mean what they do in Paddle-Lite,
// which has one scope for all blocks, and computes in float32 what the converter marked float16.
void LowerLiteVariables(Program& program);

}  // namespace scull
