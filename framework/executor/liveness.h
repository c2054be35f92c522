#pragma once

#include <string_view>
#include <vector>

#include "framework/program/program.h"

namespace scull {

// The variables whose values nothing reads once an op is over. The names point into the program.
struct DeadValues {
  std::vector<std::string_view> for_good;           // never a persistable variable
  std::vector<std::string_view> until_overwritten;  // by a later op of the same block
};

// For each op of each block.
using LastUses = std::vector<std::vector<DeadValues>>;
LastUses FindLastUses(const Program& program);

}  // namespace scull
