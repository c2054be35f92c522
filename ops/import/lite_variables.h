#pragma once

#include "framework/program/program.h"

namespace scull {

// Makes the variables of a program from Paddle-Lite's converter mean what they do in Paddle-Lite,
// which has one scope for all blocks, and computes in float32 what the converter marked float16.
void LowerLiteVariables(Program& program);

}  // namespace scull
