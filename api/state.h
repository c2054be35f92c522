#pragma once

#include <vector>

#include "framework/core/names.h"
#include "framework/core/scope.h"
#include "framework/executor/arena.h"

namespace scull {

// Replaces each tensor in the variable that shares its memory with a copy that does not.
void MakePrivate(Variable& variable, const Arena& arena);

// The persistable variables that a model's ops write, such as a counter or a cache. They carry
// values from one run to the next, and a run that fails leaves them as they were.
class State {
 public:
  State() = default;
  State(const NameSet& names, Scope& scope);

  // Costs no copy, since no op writes to a buffer that something else holds.
  void BeginRun();
  void UndoRun();
  // Within a run, `last = x` only shares the buffer of x, which the host is about to change.
  void EndRun(const Arena& arena);

 private:
  struct Entry {
    Variable* variable;
    Variable before = {};
  };

  std::vector<Entry> entries_;
};

}  // namespace scull
