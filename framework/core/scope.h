#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "framework/core/variable.h"

namespace scull {

// Names variables, and falls back on its parent for the names that it lacks. A variable keeps its
// address until it is erased. Any number of threads may look names up while none adds or erases.
class SCULL_API Scope {
 public:
  Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

  Variable* Var(std::string_view name);  // in this scope, made if need be
  Variable* FindVar(std::string_view name) const;
  void EraseVars(const std::vector<std::string>& names);
  std::vector<std::string> LocalVarNames() const;  // sorted

  // A child, which lives until it is deleted or this scope dies. Safe from any thread.
  Scope& NewScope() const;
  void DeleteScope(const Scope* child) const;

 private:
  struct Contents;

  const Scope* parent_ = nullptr;
  std::unique_ptr<Contents> contents_;
};

}  // namespace scull
