#pragma once

// Moves variables from any place into a file's bytes: the host's share of `save` and
// `save_combine`.

#include <span>
#include <string>
#include <string_view>

#include "framework/core/function_ref.h"
#include "framework/core/variable.h"

namespace scull {

enum class SaveFormat { kRecords, kSafetensors };

// Hands the file to `write` a piece at a time, so no large tensor is ever copied whole.
SCULL_API void SaveVariables(std::span<Variable* const> variables,
                             std::span<const std::string> names, SaveFormat format, bool as_fp16,
                             FunctionRef<void(std::string_view)> write);

}  // namespace scull
