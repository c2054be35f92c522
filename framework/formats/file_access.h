#pragma once

// Opening files within what FilePermissions grants.

#include <string>

#include "framework/core/export.h"
#include "framework/core/file_permissions.h"
#include "framework/os/file.h"

namespace scull {

// Opens regular files only, so that no pipe or device can make a reader wait.
SCULL_API FileHandle OpenForReading(const std::string& path, const FilePermissions& permissions);

// Where a file is to be written: an open folder, made if need be, and a name in it.
struct Destination {
  FolderHandle folder;
  std::string name;
};
Destination OpenDestination(const std::string& path, const FilePermissions& permissions);

// Throws if there is something at `path`, which `permissions` must allow writing to.
SCULL_API void EnforceAbsent(const std::string& path, const FilePermissions& permissions);

}  // namespace scull
