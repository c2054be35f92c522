#pragma once

#include <optional>
#include <string>

#include "framework/program/program.h"

namespace scull {

// Makes a tensor count as set, without elements. That is enough for a shape rule.
void Hollow(DenseTensor& tensor);

// Follows the shapes of `inputs` through block 0 of a verified program, and gives the message of
// the first op that refuses them. It reads no weight and computes only shape arithmetic, so it
// skips whatever depends on other values.
std::optional<std::string> FindShapeError(const Program& program, const TensorArray& inputs);

}  // namespace scull
