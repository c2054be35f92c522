#pragma once

#include <map>

#include "framework/executor/stretch.h"

namespace scull {

// Runs the steps of a program's main block as stretches, where it can.
class Replayer {
 public:
  Replayer(std::vector<const BoundOp*> steps, const Scope& scope, const NameSet& constants,
           DeviceQueue& queue, Arena& arena);

  // Has the effect of `run_step` on each step in turn.
  void Run(FunctionRef<void(size_t)> run_step);

 private:
  struct Range {
    size_t end;
    Stretch stretch;
  };

  void AddStretch(size_t begin, size_t end);

  std::vector<const BoundOp*> steps_;
  const Scope& scope_;
  const NameSet& constants_;
  DeviceQueue& queue_;
  Arena& arena_;
  std::map<size_t, Range> stretches_;  // by their first steps
};

}  // namespace scull
