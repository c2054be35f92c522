#pragma once

#include <functional>
#include <string_view>

#include "framework/core/export.h"

namespace scull {

// Reports something that the user should know but that does not stop the job.
SCULL_API void Warn(std::string_view message);

// Sends warnings to `handler` instead of standard error. An empty handler restores the default.
SCULL_API void SetWarningHandler(std::function<void(std::string_view)> handler);

}  // namespace scull
