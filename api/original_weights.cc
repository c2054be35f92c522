#include "api/original_weights.h"

namespace scull {

NamedTensors& OriginalWeights::Stored() {
  if (!stored_) stored_ = source_.load_weights(CPUPlace());
  return *stored_;
}

DenseTensor& OriginalWeights::Get(std::string_view name) {
  if (const auto own = own_.find(name); own != own_.end()) return own->second;
  if (const auto stored = Stored().find(name); stored != Stored().end()) {
    DenseTensor& own = own_.emplace(name, CopyTo(stored->second, CPUPlace())).first->second;
    Stored().erase(stored);
    return own;
  }
  std::vector<std::string> known;
  for (const NamedTensors* weights : {&own_, &Stored()}) {
    for (const auto& [other, weight] : *weights) known.push_back(other);
  }
  Fail(StatusCode::kNotFound, "the model has no weight '", name, "'", DidYouMean(name, known));
}

NamedTensors OriginalWeights::Snapshot() {
  NamedTensors weights = Stored();
  for (const auto& [name, weight] : own_) weights[name] = CopyTo(weight, CPUPlace());
  return weights;
}

DenseTensor& OriginalWeights::MakeVariable(std::string_view name) {
  DenseTensor& weight = Get(name);
  variable_names_.emplace(name);
  return weight;
}

void OriginalWeights::CopyVariablesFrom(const OriginalWeights& other) {
  variable_names_ = other.variable_names_;
  for (const std::string& name : variable_names_) {
    own_[name] = CopyTo(other.own_.at(name), CPUPlace());
  }
}

}  // namespace scull
