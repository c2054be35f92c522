#include "api/cli/named_model.h"

#include "api/cli/progress.h"
#include "api/stored_weights.h"
#include "framework/core/names.h"
#include "framework/formats/file_kind.h"
#include "framework/formats/nb.h"
#include "framework/os/path.h"

namespace scull::cli {
namespace {

namespace fs = std::filesystem;

// The archive that `model` is, or that it goes on into.
std::optional<fs::path> ArchiveOn(fs::path model) {
  std::error_code absent;
  while (model.has_relative_path() && !fs::exists(model, absent)) model = model.parent_path();
  const bool is_archive = fs::is_regular_file(model, absent) &&
                          KindOf(ByteSource::File(AsText(model))) == FileKind::kArchive;
  return is_archive ? std::optional(model) : std::nullopt;
}

void FindFoldersWithPrograms(const FileTree& tree, const fs::path& folder, int depth,
                             std::vector<std::string>& found) {
  constexpr int kDeepest = 16;
  constexpr size_t kMostNamed = 10;
  if (depth > kDeepest || found.size() == kMostNamed) return;
  if (HoldsProgram(AsText(folder), tree)) return found.push_back(AsText(folder));
  for (const fs::path& entry : tree.List(folder)) {
    if (tree.IsFolder(entry)) FindFoldersWithPrograms(tree, entry, depth + 1, found);
  }
}

// Archives are published with the model in a folder, at any depth.
fs::path ModelBeneath(const FileTree& tree, fs::path path) {
  if (!tree.IsFolder(path)) return path;
  std::vector<std::string> found;
  FindFoldersWithPrograms(tree, path, 0, found);
  SCULL_ENFORCE(found.size() <= 1, "'", AsText(path), "' holds several models. Name one of ",
                QuotedList(found));
  if (!found.empty()) return AsPath(found[0]);
  // The message about what is there instead should speak of the innermost folder.
  for (auto inner = tree.List(path); inner.size() == 1 && tree.IsFolder(inner[0]);
       inner = tree.List(path)) {
    path = inner[0];
  }
  return path;
}

DenseTensor AsTensor(std::string bytes) {
  const auto owner = std::make_shared<std::string>(std::move(bytes));
  DenseTensor tensor(DataType::kUInt8, {std::ssize(*owner)});
  tensor.ResetBuffer(
      std::make_shared<Buffer>(Buffer{owner->data(), owner->size(), CPUPlace(), owner}));
  return tensor;
}

}  // namespace

NamedModel::NamedModel(const RunArguments& arguments) : arguments_(arguments) {
  std::string model = arguments.model;
  if (const auto archive = ArchiveOn(AsPath(model))) {
    const Progress progress("unpacking");
    archive_ = std::make_unique<ArchiveTree>(*archive);
    model = AsText(ModelBeneath(*archive_, AsPath(model)));
  }
  files_ = FindModelFiles(model, arguments.options.params, tree());
}

std::string NamedModel::TakeProgram() {
  EnforceRole(archive_->Open(AsPath(files_.program)), FileRole::kProgram);
  return archive_->Take(AsPath(files_.program));
}

// As one combined file, which is just the separate files end to end.
std::string NamedModel::TakeWeights(std::string_view program) {
  if (IsNbWithoutWeights(program)) {
    return archive_->Take(
        AsPath(files_.combined.empty() ? files_.folder + "/param.nb" : files_.combined));
  }
  const std::string& params = arguments_.options.params;
  if (KindOf(ByteSource::Memory(program)) == FileKind::kNaiveBuffer) {
    SCULL_ENFORCE(params.empty(), "the program holds its own weights, so '", params,
                  "' would not be used");
    return {};
  }
  const auto take = [&](const std::string& path) {
    const ByteSource file = archive_->Open(AsPath(path));
    if (file.size() > 0) EnforceRole(file, FileRole::kWeights);
    return archive_->Take(AsPath(path));
  };
  if (!files_.combined.empty() && !archive_->IsFolder(AsPath(files_.combined)))
    return take(files_.combined);
  const std::vector<std::string> names =
      StoredVariableNames(OpenModelInMemory(program, {}).program);
  if (names.empty()) return {};
  const WeightFiles found = FindWeightFiles(files_, names, *archive_);
  if (!found.is_folder) return take(found.path);
  std::string combined;
  for (const std::string& name : names) combined += take(VariableFile(found.path, name));
  return combined;
}

Predictor NamedModel::OpenPredictor() {
  const Progress progress("loading");
  if (!archive_) return Predictor(arguments_.model, arguments_.options, arguments_.settings);
  const std::string program = TakeProgram();
  try {
    return Predictor::FromBytes(program, TakeWeights(program), false, arguments_.options,
                                arguments_.settings);
  } catch (...) {
    RethrowWithContext(StrCat("cannot load '", files_.program, "': "));
  }
}

ModelSource NamedModel::OpenSource(DebugAttrs debug_attrs) {
  const OpenOptions options{.params = arguments_.options.params, .debug_attrs = debug_attrs};
  if (!archive_) return OpenModel(arguments_.model, options);
  const std::string program = TakeProgram();
  const auto open = [=, this](bool with_weights) {
    try {
      return OpenModelInMemory(program, AsTensor(with_weights ? TakeWeights(program) : ""),
                               options);
    } catch (...) {
      RethrowWithContext(StrCat("cannot load '", files_.program, "': "));
    }
  };
  if (IsNbWithoutWeights(program)) return open(true);
  // Not every command needs the weights to be there.
  ModelSource source = open(false);
  source.load_weights = [open, whole = std::optional<ModelSource>()](const Place& place) mutable {
    if (!whole) whole = open(true);
    return whole->load_weights(place);
  };
  return source;
}

}  // namespace scull::cli
