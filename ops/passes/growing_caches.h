#pragma once

#include "framework/program/program.h"

namespace scull {

// Turns `cache = concat([cache, entry])`, in a loop or from run to run, into an _append. The cache
// of a loop is kept with that axis first, since only then can it grow where it lies. Attention
// reads it so, through strides.
void AppendToCaches(Model& model, const Place& place);

}  // namespace scull
