#pragma once

#include <string>
#include <vector>

#include "framework/core/limits.h"
#include "framework/program/program.h"

namespace scull {

// An op that the passes left on its plain kernel.
struct PlainOp {
  std::string type;
  std::string reason;
};

// Rewrites a lowered model for a place. Its results and `kept` variables stay the same but for
// rounding. `plain_ops`, if given, receives those of all its blocks.
SCULL_API Model Optimize(Model model, const Place& place, const std::vector<std::string>& kept,
                         const Limits& limits, std::vector<PlainOp>* plain_ops = nullptr,
                         DataType precision = DataType::kFloat32);

}  // namespace scull
