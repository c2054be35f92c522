#pragma once

#include "framework/program/program.h"

namespace scull {

// Turns each `recurrent` op of a verified program into a `while` loop. The op passes values to and
// from its body under names that no pass would see, where the loop has ops that do so.
void LowerStaticRnns(Program& program);

}  // namespace scull
