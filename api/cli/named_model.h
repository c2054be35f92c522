#pragma once

#include <memory>
#include <string>

#include "api/cli/archive_tree.h"
#include "api/cli/commands.h"
#include "api/model_io.h"

namespace scull::cli {

// The model that MODEL and --params name, on disk or in an archive.
class NamedModel {
 public:
  explicit NamedModel(const RunArguments& arguments);

  // Where its settings are.
  const FileTree& tree() const { return archive_ ? *archive_ : disk_; }
  const std::string& folder() const { return files_.folder; }

  // Each takes the files out of an archive, so call only one, once. The source needs this object.
  Predictor OpenPredictor();
  ModelSource OpenSource(DebugAttrs debug_attrs = DebugAttrs::kDrop);

 private:
  std::string TakeProgram();
  std::string TakeWeights(std::string_view program);

  const RunArguments& arguments_;
  FileTree disk_;
  std::unique_ptr<ArchiveTree> archive_;
  ModelFiles files_;
};

}  // namespace scull::cli
