#pragma once

// The names that no program can have taken, because Scull has had them from the start.

#include <string_view>

#include "framework/core/data_type.h"

namespace scull {

bool FirstReleaseHadOp(std::string_view type);                 // older names too
SCULL_API bool FirstReleaseHadPirName(std::string_view name);  // without its dialect
bool FirstReleaseHadCpuKernel(std::string_view type, DataType dtype);

}  // namespace scull
