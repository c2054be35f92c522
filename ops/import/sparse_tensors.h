#pragma once

#include "framework/program/program.h"

namespace scull {

// Throws if the program needs ops of paddle.sparse, so that they are not reported one by one as
// ops that a plug-in could supply.
void RefuseSparseTensors(const Program& program);

}  // namespace scull
