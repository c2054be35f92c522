#include "framework/formats/model_files.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <optional>

#include "framework/formats/file_kind.h"
#include "framework/os/path.h"

namespace scull {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

// In order of preference, where one model is there in several forms.
constexpr std::string_view kProgramExtensions[] = {".pdmodel", ".json", ".nb", ".pbtxt",
                                                   ".prototxt"};

fs::path Absolute(const std::string& path) {
  SCULL_ENFORCE(!path.empty() && path.find('\0') == path.npos,
                "a model's path is empty or holds a NUL");
  const std::string_view fault = FaultInPath(path, PathAuthor::kHost);
  SCULL_ENFORCE(fault.empty(), "cannot read '", path, "': ", fault);
  std::error_code error;
  fs::path absolute = AbsolutePath(AsPath(path), error);
  if (error) FailOnFile("read", path, error);
  return absolute;
}

Paths OfKind(const FileTree& tree, Paths paths, FileKind kind) {
  std::erase_if(paths, [&](const fs::path& path) {
    return !tree.IsRegular(path) || KindOf(tree.Open(path)) != kind;
  });
  return paths;
}

std::string Names(const Paths& paths) {
  return absl::StrJoin(paths, ", ", [](std::string* text, const fs::path& path) {
    *text += StrCat("'", AsText(path.filename()), "'");
  });
}

bool HasProgramExtension(const fs::path& path) {
  return std::ranges::count(kProgramExtensions, AsText(path.extension())) > 0;
}

fs::path PrefixOf(const fs::path& program) {
  return HasProgramExtension(program) ? program.parent_path() / program.stem() : program;
}

// Models are often shipped with JSON files of settings.
bool IsOtherJson(const FileTree& tree, const fs::path& path) {
  return path.extension() == ".json" && !tree.IsFile(PrefixOf(path) += ".pdiparams") &&
         tree.Open(path).ReadPrefix(256).find("\"base_code\"") == std::string::npos;
}

std::optional<fs::path> ProgramWithPrefix(const FileTree& tree, const fs::path& prefix) {
  for (const std::string_view extension : kProgramExtensions) {
    const fs::path path = fs::path(prefix) += extension;
    if (tree.IsFile(path) && !IsOtherJson(tree, path)) return path;
  }
  return std::nullopt;
}

std::optional<fs::path> ProgramInFolder(const FileTree& tree, const fs::path& folder) {
  for (const char* name : {"__model__", "model", "inference"}) {
    if (name != std::string_view("inference") && tree.IsFile(folder / name)) return folder / name;
    if (auto program = ProgramWithPrefix(tree, folder / name)) return program;
  }
  const Paths entries = tree.List(folder);
  Paths programs;
  for (const fs::path& entry : entries) {
    if (HasProgramExtension(entry) && ProgramWithPrefix(tree, PrefixOf(entry)) == entry) {
      programs.push_back(entry);
    }
  }
  if (programs.empty()) programs = OfKind(tree, entries, FileKind::kProgramDesc);
  SCULL_ENFORCE(programs.size() <= 1, "'", AsText(folder),
                "' holds several programs: ", Names(programs), ". Name the one to use");
  return programs.empty() ? std::nullopt : std::optional(programs[0]);
}

[[noreturn]] void FailForLackOfProgram(const FileTree& tree, const fs::path& folder) {
  Paths entries = tree.List(folder);
  for (const FileKind kind : {FileKind::kArchive, FileKind::kPickle, FileKind::kLfsPointer}) {
    for (const fs::path& path : OfKind(tree, entries, kind)) {
      if (path.extension() != ".info") EnforceRole(tree.Open(path), FileRole::kProgram);
    }
  }
  constexpr size_t kMostNames = 5;
  std::erase_if(entries, [&](const fs::path& path) { return !tree.IsFolder(path); });
  entries.resize(std::min(entries.size(), kMostNames));
  Fail(StatusCode::kNotFound, "'", AsText(folder),
       "' holds no program (__model__, *.pdmodel, *.json or *.nb)",
       entries.empty() ? "" : ". Is the model in a folder inside it? There is ", Names(entries));
}

fs::path FindProgram(const FileTree& tree, const std::string& model) {
  const fs::path path = Absolute(model);
  if (tree.IsFile(path)) return path;
  const bool is_folder = tree.IsFolder(path);
  if (auto program = is_folder ? ProgramInFolder(tree, path) : std::nullopt) return *program;
  if (auto program = ProgramWithPrefix(tree, path)) return *program;
  if (is_folder) FailForLackOfProgram(tree, path);
  if (const fs::path checkpoint = fs::path(path) += ".pdparams"; tree.IsFile(checkpoint))
    return checkpoint;
  Fail(StatusCode::kNotFound, "cannot find the model '", model,
       "': No such file or directory, and no .pdmodel, .json or .nb file has that prefix");
}

}  // namespace

bool FileTree::IsFolder(const fs::path& path) const {
  std::error_code error;
  return fs::is_directory(path, error);
}

bool FileTree::IsFile(const fs::path& path) const {
  std::error_code error;
  return fs::exists(fs::symlink_status(path, error)) && !IsFolder(path);
}

bool FileTree::IsRegular(const fs::path& path) const {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

Paths FileTree::List(const fs::path& folder) const {
  Paths entries;
  std::error_code error;
  for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator();
       next.increment(error)) {
    if (!AsText(next->path().filename()).starts_with('.')) entries.push_back(next->path());
  }
  if (error) FailOnFile("read", AsText(folder), error);
  std::ranges::sort(entries);
  return entries;
}

ByteSource FileTree::Open(const fs::path& path) const { return ByteSource::File(AsText(path)); }

bool HoldsProgram(const std::string& folder, const FileTree& tree) {
  return ProgramInFolder(tree, AsPath(folder)).has_value();
}

ModelFiles FindModelFiles(const std::string& model, const std::string& params,
                          const FileTree& tree) {
  const fs::path program = FindProgram(tree, model);
  ModelFiles files{AsText(program), AsText(program.parent_path()),
                   params.empty() ? "" : AsText(Absolute(params))};
  for (const char* extension : {".pdiparams", ".safetensors"}) {
    const fs::path weights = PrefixOf(program) += extension;
    if (files.combined.empty() && tree.IsFile(weights)) files.combined = AsText(weights);
  }
  return files;
}

WeightFiles FindWeightFiles(const ModelFiles& files, std::span<const std::string> variables,
                            const FileTree& tree) {
  if (!files.combined.empty()) return {files.combined, tree.IsFolder(AsPath(files.combined))};
  const fs::path folder = AsPath(files.folder);
  const auto has_file = [&](const std::string& name) {
    return FaultInPath(name, PathAuthor::kModel).empty() && tree.IsFile(folder / AsPath(name));
  };
  if (std::ranges::all_of(variables, has_file)) return {files.folder, true};
  for (const char* name : {"__params__", "params", "weights"}) {
    const bool is_variable = std::ranges::count(variables, name) > 0;
    if (!is_variable && tree.IsFile(folder / name)) return {AsText(folder / name), false};
  }
  if (std::ranges::any_of(variables, has_file)) return {files.folder, true};

  // Paddle 1 let the weights have any name. Under a prefix, a stranger's file is never guessed.
  const Paths others = OfKind(tree, tree.List(folder), FileKind::kRecords);
  if (!HasProgramExtension(AsPath(files.program)) && others.size() == 1)
    return {AsText(others[0]), false};
  const fs::path prefix = PrefixOf(AsPath(files.program));
  if (const fs::path checkpoint = fs::path(prefix) += ".pdparams"; tree.IsFile(checkpoint)) {
    return {AsText(checkpoint), false};
  }
  VariableFile(files.folder, variables.front());
  Fail(StatusCode::kNotFound, "cannot find the weights of '", files.program, "': there is no '",
       AsText(prefix.filename()), ".pdiparams' or 'params' beside it, and no file for variable '",
       variables.front(), "'. Put them there, or name the weights file with --params");
}

std::string VariableFile(const std::string& folder, const std::string& variable) {
  const fs::path name = AsPath(variable);
  if (name.has_root_path() || std::ranges::count(name, fs::path("..")) > 0) {
    Fail(StatusCode::kPermissionDenied, "variable '", variable,
         "' cannot have a file of its own: its name leads outside '", folder, "'");
  }
  if (const auto fault = FaultInPath(variable, PathAuthor::kModel); !fault.empty()) {
    Fail(StatusCode::kPermissionDenied, "variable '", variable,
         "' cannot have a file of its own: ", fault);
  }
  return AsText(AsPath(folder) / name);
}

}  // namespace scull
