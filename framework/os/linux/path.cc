#include "framework/os/path.h"

#include <algorithm>

namespace scull {

namespace fs = std::filesystem;

fs::path AsPath(std::string_view text) { return text; }
std::string AsText(const fs::path& path) { return path.native(); }

std::string_view FaultInPath(std::string_view, PathAuthor) { return {}; }

fs::path StartingAt(const fs::path& folder, const fs::path& path) { return folder / path; }

fs::path AbsolutePath(const fs::path& path, std::error_code& error) {
  return fs::absolute(path, error);
}

fs::path FoldedPath(const fs::path& path) { return path.lexically_normal(); }

fs::path ResolvedPath(const fs::path& path, std::error_code& error) {
  const fs::path whole = fs::absolute(path, error);
  return error ? whole : fs::weakly_canonical(whole, error);
}

bool IsWithin(const fs::path& path, const fs::path& folder) {
  const fs::path root = folder.has_filename() ? folder : folder.parent_path();
  return std::mismatch(root.begin(), root.end(), path.begin(), path.end()).first == root.end();
}

}  // namespace scull
