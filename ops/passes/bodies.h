#pragma once

#include "ops/passes/folding.h"

namespace scull {

// Does for the bodies of loops and branches what Optimize does for block 0, and takes out of each
// loop what would be the same in every pass. The host may read `kept` variables.
void OptimizeBodies(Model& model, const Place& place, const std::vector<std::string>& kept,
                    const std::shared_ptr<Folder>& folder);

}  // namespace scull
