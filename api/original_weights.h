#pragma once

#include <optional>

#include "api/model_io.h"
#include "framework/core/names.h"

namespace scull {

// One predictor's weights as the model stores them. A compiled model keeps no originals, so they
// are read again when someone first asks.
class OriginalWeights {
 public:
  explicit OriginalWeights(const ModelSource& source) : source_(source) {}

  // This predictor's own copy. The tensor and its elements keep their addresses.
  DenseTensor& Get(std::string_view name);
  // Every weight's present value, which later changes leave alone.
  NamedTensors Snapshot();

  // The weights that the host may change.
  const NameSet& variable_names() const { return variable_names_; }
  DenseTensor& MakeVariable(std::string_view name);
  void CopyVariablesFrom(const OriginalWeights& other);

 private:
  NamedTensors& Stored();

  const ModelSource& source_;
  std::optional<NamedTensors> stored_;  // may share buffers with other predictors
  NamedTensors own_;
  NameSet variable_names_;
};

}  // namespace scull
