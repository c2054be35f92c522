#pragma once

#include "framework/program/program.h"

namespace scull {

// In Paddle, an op that writes to an input changes it for every later reader, and a plug-in's op
// may do so without having an output for it. In a verified program, this makes each such change a
// result of the op, which is assigned to the variable if anything reads that again. A weight or an
// input of the model gets a stand-in for the rest of the run, and keeps its own value.
void LowerWrittenInputs(Program& program);

}  // namespace scull
