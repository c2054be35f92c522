#pragma once

#include "framework/program/program.h"

namespace scull {

// An export turns `dropout` and `rrelu` off even where the model asks for them at inference, as
// Tacotron's decoder does. Paddle 3 misses those in the body of a loop or branch, and runs them as
// in training. This makes random ops of them, in a verified program.
void LowerTrainingNoise(Program& program);

}  // namespace scull
