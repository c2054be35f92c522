#pragma once

// Paddle's oneDNN passes fold an op's neighbours into its attributes: a residual, an activation, a
// scale and changes of shape. Some ops then get a new type, and some keep theirs.

#include "ops/import/fused/expansion.h"

namespace scull {

bool HasPostOps(const OpDesc& op);

// For an op that has kept its type.
void ExpandPostOps(Expansion& e);

// Writes `plain`, with what the attributes of the op being expanded put before and after it.
Operand WithPostOps(Expansion& e, OpDesc plain, const std::string& output = "Out");

}  // namespace scull
