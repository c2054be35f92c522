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

  // This predictor's own copy. The tensor and its elements keep their addresses.
  DenseTensor& Get(std::string_view name);
  // Every weight's present value, in memory of its own.
  NamedTensors Snapshot();

  // The weights that the host may change.
  const NameSet& variable_names() const { return variable_names_; }
  DenseTensor& MakeVariable(std::string_view name);
  // Takes over what a run has made of such a weight, at the same address if it fits.
  void Update(std::string_view name, const DenseTensor& value);
  void CopyVariablesFrom(const OriginalWeights& other);

 private:
  NamedTensors& Stored();

  const ModelSource& source_;
  std::optional<NamedTensors> stored_;  // may share buffers with other predictors
  NamedTensors own_;
  NameSet variable_names_;
};

}  // namespace scull
