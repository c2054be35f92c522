#pragma once

// Files as standard streams, for a user's file op. Pass it `context.file_permissions()`, so that a
// model can reach no more through that op than through `load` and `save`.

#include <istream>
#include <memory>
#include <ostream>
#include <string>

#include "framework/core/export.h"
#include "framework/core/file_permissions.h"
#include "framework/core/function_ref.h"

namespace scull {

// The stream can seek, and throws scull::Error if the system cannot read the file.
SCULL_API std::unique_ptr<std::istream> OpenFileStream(const std::string& path,
                                                       const FilePermissions& permissions);

// The file appears whole, once `write` has returned. If that throws, what was there stays.
SCULL_API void WriteFileStream(const std::string& path, const FilePermissions& permissions,
                               FunctionRef<void(std::ostream&)> write);

}  // namespace scull
