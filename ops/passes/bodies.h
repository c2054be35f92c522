#pragma once

#include "ops/passes/graph.h"

namespace scull {

// Runs `passes` on the body of each loop and branch, and moves what does not change out of loops.
void OptimizeBodies(Model& model, const std::vector<std::string>& kept, Compilation& compilation,
                    FunctionRef<void(Graph&)> passes);

}  // namespace scull
