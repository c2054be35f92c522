#pragma once

#include <optional>

#include "api/model_io.h"
#include "framework/core/names.h"

namespace scull {

// The tensor itself if nothing else can reach its elements, or else a copy.
DenseTensor Unshared(DenseTensor tensor);

// One predictor's weights as the model stores them. A compiled model keeps no originals, so they
// are read again when someone first asks.
class OriginalWeights {
 public:
  explicit OriginalWeights(const ModelSource& source) : source_(source) {}

  // The stored value of a weight that is about to get a copy of its own.
  DenseTensor TakeStored(std::string_view name);

  // This predictor's own copy. The tensor keeps its address, and so do its elements while they fit.
  bool IsOwn(std::string_view name) const { return own_.contains(name); }
  DenseTensor& Own(std::string_view name) { return own_.find(name)->second; }
  void SetOwn(std::string_view name, const DenseTensor& value);

  // Every weight's present value, in memory of its own.
  NamedTensors Snapshot();

  // The own weights that the host may change. MakeVariable returns whether that is news.
  const NameSet& variable_names() const { return variable_names_; }
  bool MakeVariable(std::string_view name) { return variable_names_.emplace(name).second; }
  void CopyVariablesFrom(const OriginalWeights& other);

 private:
  NamedTensors& Stored();

  const ModelSource& source_;
  std::optional<NamedTensors> stored_;  // may share buffers with other predictors
  NamedTensors own_;
  NameSet variable_names_;
};

}  // namespace scull
