#pragma once

#include <string>

#include "framework/core/function_ref.h"
#include "framework/program/program.h"

namespace scull {

// Lowerings and passes match and write ops by name, and mean ours, but a user may have defined the
// same name. While `rewrite` runs, users' ops in the program go by other names, and plain names
// mean built-in ops. Afterwards it is the built-in op that has the other name, where both exist.
void WithUsersOpsApart(Program& program, FunctionRef<void()> rewrite);

// For code within `rewrite`: the name that a user's op has outside, or else `type` itself.
std::string OwnOpName(const std::string& type);

}  // namespace scull
