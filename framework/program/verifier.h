#pragma once

#include <string>
#include <vector>

#include "framework/core/limits.h"
#include "framework/program/program.h"

namespace scull {

// The op types that the program uses and the registry lacks, sorted.
SCULL_API std::vector<std::string> MissingOps(const Program& program);

// Throws unless the program can run: every op is known (all that are not are named at once) and
// fits its schema, the blocks form a tree, and every variable is written before it is read. Leaves
// each op in its checked form, without training outputs, and blocks that no op runs empty.
void Verify(Program& program, const Limits& limits = {});

}  // namespace scull
