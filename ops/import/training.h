#pragma once

#include "framework/program/program.h"

namespace scull {

// Throws, with advice to export, if the program was saved for training and cannot run: it has
// gradient or optimiser ops that nothing supplies, or it has inputs that nothing feeds.
void RefuseTrainingProgram(const Program& program);

}  // namespace scull
