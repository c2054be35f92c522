#pragma once

// In PIR two values can be one tensor: an in-place op's result is its operand, and a loop or branch
// passes tensors on without copying them. A write through one value then shows through the other.

#include <optional>

#include "framework/formats/pir_json.h"

namespace scull {

// The operand that an in-place op writes to.
std::optional<int64_t> ChangedOperand(const PirOp& op);

// Rewrites a program so that it means the same if each in-place op changes that operand alone.
void SeparateAliases(PirBlock& program);

}  // namespace scull
