#pragma once

// Opening files within what FilePermissions grants.

#include <string>
#include <utility>

#include "framework/core/export.h"
#include "framework/core/file_permissions.h"

namespace scull {

class SCULL_API FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  int get() const { return number_; }

 private:
  int number_;
};

// Opens regular files only, so that no pipe or device can make a reader wait.
SCULL_API FileDescriptor OpenForReading(const std::string& path,
                                        const FilePermissions& permissions);

// Where a file is to be written: an open folder, made if need be, and a name in it.
struct Destination {
  FileDescriptor folder;
  std::string name;
};
Destination OpenDestination(const std::string& path, const FilePermissions& permissions);

// Throws if there is something at `path`, which `permissions` must allow writing to.
SCULL_API void EnforceAbsent(const std::string& path, const FilePermissions& permissions);

// Throws "cannot VERB 'path': " with the system's reason for `error_number`.
[[noreturn]] SCULL_API void FailOnFile(const char* verb, const std::string& path, int error_number);

}  // namespace scull
