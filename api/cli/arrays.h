#pragma once

// NumPy's files as inputs.

#include <string>

#include "api/predictor.h"

namespace scull::cli {

// The arrays of a .npz file, by name.
NamedTensors ReadNpz(const std::string& path);

// NumPy's default types are seldom the model's, so an array of the right kind and the wrong width
// is converted, with a note on standard error. Any other is returned as it is.
DenseTensor InWidthOf(const TensorInfo& input, const DenseTensor& array, const std::string& path);

}  // namespace scull::cli
