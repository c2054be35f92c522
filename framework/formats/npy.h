#pragma once

// NumPy's .npy files.

#include <string>
#include <string_view>

#include "framework/core/tensor.h"

namespace scull {

// Format versions 1 to 3, in either axis order and either byte order.
SCULL_API DenseTensor ReadNpy(const std::string& path);
SCULL_API DenseTensor ParseNpy(std::string_view bytes);

// Atomic. Types that NumPy lacks are widened (bfloat16) or refused (float8).
SCULL_API void WriteNpy(const std::string& path, const DenseTensor& tensor);

}  // namespace scull
