#pragma once

// Finding tensors in a weights file of either format, without reading their elements.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "framework/formats/tensor_record.h"

namespace scull {

inline constexpr const char* kWrongPair =
    ". These may be another model's weights: use the ones that were exported with the program";

struct WeightsQuery {
  std::span<const std::string> names;  // records are taken in this order, safetensors by name
  RecordKind kind = RecordKind::kDense;
  bool allow_partial = false;  // the file may hold more
  // Sees each tensor as it is found, so the first that is wrong is the one reported.
  std::function<void(const std::string& name, const DenseTensor& description)> check = {};
  bool reads_ahead = false;  // the whole file is about to be read
};

// One entry for each name. Every error names the file.
SCULL_API std::vector<StoredTensor> IndexWeights(const ByteSource& source,
                                                 const WeightsQuery& query);

// Describes every tensor of a file that comes without a program. Records have no names, so they go
// by their numbers.
SCULL_API std::vector<std::pair<std::string, DenseTensor>> ListWeights(const ByteSource& source);

}  // namespace scull
