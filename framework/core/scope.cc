#include "framework/core/scope.h"

#include <absl/container/node_hash_map.h>

#include <algorithm>

#include "framework/os/fork.h"

namespace scull {

struct Scope::Contents {
  absl::node_hash_map<std::string, Variable> variables;
  std::mutex children_mutex;
  absl::node_hash_map<const Scope*, std::unique_ptr<Scope>> children;
};

Scope::Scope() : contents_(std::make_unique<Contents>()) {}
Scope::~Scope() = default;

Variable* Scope::Var(std::string_view name) { return &contents_->variables[std::string(name)]; }

Variable* Scope::FindVar(std::string_view name) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->parent_) {
    auto& variables = scope->contents_->variables;
    const auto found = variables.find(absl::string_view(name.data(), name.size()));
    if (found != variables.end()) return &found->second;
  }
  return nullptr;
}

void Scope::EraseVars(const std::vector<std::string>& names) {
  for (const std::string& name : names) contents_->variables.erase(name);
}

std::vector<std::string> Scope::LocalVarNames() const {
  std::vector<std::string> names;
  names.reserve(contents_->variables.size());
  for (const auto& [name, variable] : contents_->variables) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

Scope& Scope::NewScope() const {
  auto owned = std::make_unique<Scope>();
  Scope& child = *owned;
  child.parent_ = this;
  const ForkSafeLock lock(contents_->children_mutex);
  contents_->children[&child] = std::move(owned);
  return child;
}

void Scope::DeleteScope(const Scope* child) const {
  const ForkSafeLock lock(contents_->children_mutex);
  SCULL_ENFORCE(contents_->children.erase(child) == 1, "that scope is not a child of this one");
}

}  // namespace scull
