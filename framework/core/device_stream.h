#pragma once

// A device's own handle for its queue of work, such as a cudaStream_t, for plug-ins' kernels.

#include "framework/core/device_context.h"

namespace scull {

using StreamGetter = void* (*)(const DeviceContext&);

// Returns true, so that a static initialiser can call it.
SCULL_API bool RegisterStreamGetter(std::string_view kind, StreamGetter getter);

// Null if that kind of device has none.
void* StreamOf(const DeviceContext& context);

}  // namespace scull
