#pragma once

// These store float32 weights in fewer bytes, and add the ordinary ops that widen them again.

#include "framework/program/program.h"

namespace scull {

void StoreAsHalves(Model& model);

// Only the matrices of linear layers, with a scale for each output. Returns how many there were.
SCULL_API int StoreAsInt8(Model& model);

}  // namespace scull
