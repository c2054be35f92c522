#pragma once

#include <optional>

#include "api/cli/archive.h"
#include "framework/formats/model_files.h"

namespace scull::cli {

// The disk, with one archive on it seen as a folder: "model.tar/model/inference.yml" is a file.
class ArchiveTree final : public FileTree {
 public:
  explicit ArchiveTree(const std::filesystem::path& archive);

  bool IsFolder(const std::filesystem::path& path) const override;
  bool IsFile(const std::filesystem::path& path) const override;
  bool IsRegular(const std::filesystem::path& path) const override;
  std::vector<std::filesystem::path> List(const std::filesystem::path& folder) const override;
  ByteSource Open(const std::filesystem::path& path) const override;

  // A file's bytes, without a copy. The tree forgets the file.
  std::string Take(const std::filesystem::path& path);

 private:
  // The path within the archive, which is empty for the archive itself. None if it is outside.
  std::optional<std::string> Inside(const std::filesystem::path& path) const;

  std::string root_;  // ends with a slash
  ArchiveFiles files_;
};

}  // namespace scull::cli
