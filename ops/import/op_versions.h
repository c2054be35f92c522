#pragma once

#include "framework/program/program.h"

namespace scull {

// Paddle numbers the changes to each op, and since 2.0 saves those numbers with a program. This
// rewrites the ops that an older version spelled or computed differently, where that takes more
// than one op's own `Upgrade`. The program need not be verified.
void LowerOldOpVersions(Program& program);

}  // namespace scull
