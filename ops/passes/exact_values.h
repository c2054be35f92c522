#pragma once

#include "framework/program/variables.h"

namespace scull {

// The values whose arithmetic must be done as it is written. Models compute indices in float32, and
// floor(41 / 41) is 1 where floor(41 * (1 / 41)) is 0. The ops may be in any order, and `known`
// lists what must be exact for the sake of other ops than these.
NameSet FindExactValues(const std::vector<const OpDesc*>& ops, std::vector<std::string> known = {});

}  // namespace scull
