#pragma once

// Conversion of any real or integer type to float16, for `load_as_fp16` and `save_as_fp16`.

#include <cstddef>
#include <string>

#include "framework/core/data_type.h"

namespace scull {

void EnforceConvertsToHalf(const std::string& tensor, DataType dtype);

// Rounds to nearest even, by way of float32 as Paddle does. False if an integer lost digits or a
// finite value became infinite.
bool ToHalf(DataType dtype, const void* elements, size_t count, float16* halves);

void WarnOfLossInHalf(const std::string& tensor, DataType dtype);

}  // namespace scull
