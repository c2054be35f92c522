#pragma once

#include <string>

#include "api/version.h"
#include "framework/core/export.h"

namespace scull {

// Loads a shared library that registers ops or kernels with the ordinary macros, and keeps it
// loaded. One that was built for another version or C++ ABI is refused before any of its code runs,
// and one that registers anything wrongly registers nothing. Needs Scull's shared library.
SCULL_API void LoadPlugin(const std::string& path);

namespace detail {

// Every library that includes this header carries it, and LoadPlugin reads it from the file.
SCULL_KEPT static const char kBuildStamp[] =
    "@(#)built for Scull " SCULL_VERSION " and " SCULL_CXX_ABI;

}  // namespace detail
}  // namespace scull
