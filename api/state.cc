#include "api/state.h"

#include "framework/core/share_value.h"

namespace scull {
namespace {

// Other kinds of value are their ops' own business.
std::span<DenseTensor> TensorsIn(Variable& variable) {
  if (variable.IsType<DenseTensor>()) return {variable.GetMutable<DenseTensor>(), 1};
  if (variable.IsType<TensorArray>()) return *variable.GetMutable<TensorArray>();
  if (variable.IsType<SelectedRows>()) {
    return {variable.GetMutable<SelectedRows>()->mutable_value(), 1};
  }
  return {};
}

void LetGo(Variable& variable) {
  for (DenseTensor& tensor : TensorsIn(variable)) tensor.ResetBuffer();
}

}  // namespace

void MakePrivate(Variable& variable, const Arena& arena) {
  for (DenseTensor& tensor : TensorsIn(variable)) {
    if (!arena.IsSoleUser(tensor)) tensor = CopyTo(tensor, tensor.place());
  }
}

State::State(const NameSet& names, Scope& scope) {
  for (const std::string& name : names) entries_.push_back({scope.Var(name)});
}

void State::BeginRun() {
  for (Entry& entry : entries_) ShareValue(*entry.variable, entry.before);
}

void State::UndoRun() {
  for (Entry& entry : entries_) {
    LetGo(*entry.variable);  // it may have had no value yet
    ShareValue(entry.before, *entry.variable);
    LetGo(entry.before);
  }
}

void State::EndRun(const Arena& arena) {
  for (Entry& entry : entries_) {
    LetGo(entry.before);
    MakePrivate(*entry.variable, arena);
  }
}

}  // namespace scull
