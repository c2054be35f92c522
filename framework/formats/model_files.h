#pragma once

// Finding a model's files, in every layout that Paddle has had.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "framework/formats/byte_source.h"

namespace scull {

// Where to look: the disk, unless a subclass adds to it, as the command does for an archive.
class SCULL_API FileTree {
 public:
  virtual ~FileTree() = default;

  virtual bool IsFolder(const std::filesystem::path& path) const;
  // A broken link counts, so that the error is about that file.
  virtual bool IsFile(const std::filesystem::path& path) const;
  virtual bool IsRegular(const std::filesystem::path& path) const;
  // In order. Hidden files are left out: archives made on macOS hold a "._" twin of each file.
  virtual std::vector<std::filesystem::path> List(const std::filesystem::path& folder) const;
  virtual ByteSource Open(const std::filesystem::path& path) const;
};

// Paths are absolute, so they outlast a change of working directory.
struct ModelFiles {
  std::string program;
  std::string folder;    // the one that the program is in
  std::string combined;  // the weights that the host named, or that share the program's prefix
};

// `model` is a folder, a program file or a path prefix. `params` may name the weights file.
SCULL_API ModelFiles FindModelFiles(const std::string& model, const std::string& params = {},
                                    const FileTree& tree = {});

// Throws if it holds several, and none is the usual one.
SCULL_API bool HoldsProgram(const std::string& folder, const FileTree& tree);

// Where the stored `variables` are: one file for all, or a folder with a file for each.
struct WeightFiles {
  std::string path;
  bool is_folder;
};
SCULL_API WeightFiles FindWeightFiles(const ModelFiles& files,
                                      std::span<const std::string> variables,
                                      const FileTree& tree = {});

// The file of a variable that has its own. Throws if the name leads out of the folder.
SCULL_API std::string VariableFile(const std::string& folder, const std::string& variable);

}  // namespace scull
