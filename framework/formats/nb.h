#pragma once

// Paddle-Lite's .nb files: a header, a program and its weights. Ops are read and written as they
// are; ops/import/lite.h turns Paddle-Lite's own into ordinary ones.

#include <string>
#include <string_view>

#include "framework/program/program.h"

namespace scull {

// Reads meta versions 0, 1 and 2. Each weight's variable is declared as its record says.
Model ParseNb(std::string_view bytes);

// Before its release 2.3, Paddle-Lite wrote `__model__.nb` and `param.nb`, with no header.
SCULL_API bool IsNbWithoutWeights(std::string_view head);
std::string JoinNb(std::string_view program, std::string_view weights);  // into one .nb file

// Writes meta version 2.
std::string SerializeNb(const Model& model);

}  // namespace scull
