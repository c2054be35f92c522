#include "api/cli/archive_tree.h"
#include "framework/os/path.h"

#include <algorithm>
#include <cerrno>

namespace scull::cli {
namespace {

namespace fs = std::filesystem;

std::string AsFolder(const fs::path& path) {
  std::error_code error;
  const fs::path whole = AbsolutePath(path, error);
  if (error) FailOnFile("read", AsText(path), error);
  return AsText((whole / "").lexically_normal());
}

}  // namespace

ArchiveTree::ArchiveTree(const fs::path& archive)
    : root_(AsFolder(archive)), files_(ReadArchive(AsText(archive))) {}

std::optional<std::string> ArchiveTree::Inside(const fs::path& path) const {
  const std::string whole = AsFolder(path);
  if (!whole.starts_with(root_)) return std::nullopt;
  return whole == root_ ? "" : whole.substr(root_.size(), whole.size() - root_.size() - 1);
}

bool ArchiveTree::IsFolder(const fs::path& path) const {
  const auto name = Inside(path);
  if (!name) return FileTree::IsFolder(path);
  const auto first = files_.lower_bound(*name + "/");
  return name->empty() || (first != files_.end() && first->first.starts_with(*name + "/"));
}

bool ArchiveTree::IsFile(const fs::path& path) const {
  const auto name = Inside(path);
  return name ? !name->empty() && files_.contains(*name) : FileTree::IsFile(path);
}

bool ArchiveTree::IsRegular(const fs::path& path) const {
  return Inside(path) ? IsFile(path) : FileTree::IsRegular(path);
}

std::vector<fs::path> ArchiveTree::List(const fs::path& folder) const {
  const auto name = Inside(folder);
  if (!name) return FileTree::List(folder);
  const std::string prefix = name->empty() ? "" : *name + "/";
  std::vector<fs::path> entries;
  for (auto file = files_.lower_bound(prefix);
       file != files_.end() && file->first.starts_with(prefix); ++file) {
    const std::string rest = file->first.substr(prefix.size());
    const std::string child = rest.substr(0, rest.find('/'));
    if (child.empty() || child.starts_with('.') || child == "__MACOSX") continue;
    if (entries.empty() || entries.back().filename() != AsPath(child)) {
      entries.push_back(folder / AsPath(child));
    }
  }
  std::ranges::sort(entries);
  return entries;
}

ByteSource ArchiveTree::Open(const fs::path& path) const {
  const auto name = Inside(path);
  if (!name) return FileTree::Open(path);
  const auto file = files_.find(*name);
  if (file == files_.end()) FailOnFile("read", AsText(path), ENOENT);
  ByteSource source = ByteSource::Memory(file->second);
  source.set_name(StrCat("'", AsText(path), "'"));
  return source;
}

std::string ArchiveTree::Take(const fs::path& path) {
  const auto name = Inside(path);
  auto file = name ? files_.extract(*name) : ArchiveFiles::node_type();
  return file ? std::move(file.mapped()) : Open(path).ReadAll();
}

}  // namespace scull::cli
