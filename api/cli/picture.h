#pragma once

#include <string>

#include "framework/core/tensor.h"
#include "framework/registry/op_desc.h"

namespace scull::cli {

// A JPEG or PNG file as float32 [1, 3, height, width] from 0 to 255, in RGB order, upright, and
// with anything transparent laid on white.
DenseTensor ReadPicture(const std::string& path);

// Runs an op of one input and one output.
DenseTensor Apply(const std::string& type, const DenseTensor& x, const AttributeMap& attrs);

}  // namespace scull::cli
