#pragma once

#include <string>
#include <string_view>

#include "framework/formats/file_access.h"

namespace scull {

// A file that appears whole or not at all. It is written under a temporary name, and takes the
// place of the old one only in Commit.
class SCULL_API AtomicFile {
 public:
  explicit AtomicFile(const std::string& path, const FilePermissions& permissions = {});
  ~AtomicFile();

  void Write(std::string_view bytes);
  void Flush();  // to the disk, so that Commit needs no more space
  // Without `overwrite`, a file that is there by now is an error.
  void Commit(bool overwrite = true);

 private:
  Destination destination_;
  std::string temporary_name_;  // empty once committed
  FileHandle file_;
  std::string pending_;
};

}  // namespace scull
