#pragma once

#include "framework/registry/operator.h"

namespace scull {

void RunRnnInDoubles(const ExecutionContext& c);

}  // namespace scull
