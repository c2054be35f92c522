#include "api/original_weights.h"

#include "framework/core/device_context.h"

namespace scull {

DenseTensor Unshared(DenseTensor tensor) {
  const bool is_shared = tensor.buffer().use_count() > 1 || !tensor.buffer()->owner;
  return is_shared ? CopyTo(tensor, tensor.place()) : std::move(tensor);
}

NamedTensors& OriginalWeights::Stored() {
  if (!stored_) stored_ = source_.load_weights(CPUPlace());
  return *stored_;
}

DenseTensor OriginalWeights::TakeStored(std::string_view name) {
  if (auto stored = Stored().extract(std::string(name))) return std::move(stored.mapped());
  std::vector<std::string> known;
  for (const NamedTensors* weights : {&own_, &Stored()}) {
    for (const auto& [other, weight] : *weights) known.push_back(other);
  }
  Fail(StatusCode::kNotFound, "the model has no weight '", name, "'", DidYouMean(name, known));
}

NamedTensors OriginalWeights::Snapshot() {
  NamedTensors weights = stored_ ? *stored_ : source_.load_weights(CPUPlace());
  for (auto& [name, weight] : weights) weight = Unshared(std::move(weight));
  for (const auto& [name, weight] : own_) {
    if (weight.initialized()) weights[name] = CopyTo(weight, CPUPlace());
  }
  return weights;
}

void OriginalWeights::SetOwn(std::string_view name, const DenseTensor& value) {
  DenseTensor& own = own_[std::string(name)];
  if (!value.initialized() || value.buffer() == own.buffer()) return;
  DeviceContextPool::Instance().Copy(value, CPUPlace(), &own);
}

void OriginalWeights::CopyVariablesFrom(const OriginalWeights& other) {
  variable_names_ = other.variable_names_;
  for (const std::string& name : variable_names_) {
    own_[name] = CopyTo(other.own_.at(name), CPUPlace());
  }
}

}  // namespace scull
