#include "framework/formats/file_access.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "framework/core/error.h"
#include "framework/os/path.h"

namespace scull {
namespace {

namespace fs = std::filesystem;

fs::path HostsFolder(const std::string& folder) {
  const std::string_view fault = FaultInPath(folder, PathAuthor::kHost);
  SCULL_ENFORCE(fault.empty(), "cannot use the folder '", folder, "': ", fault);
  return AsPath(folder);
}

fs::path StartingAtBase(const char* verb, const std::string& path,
                        const FilePermissions& permissions) {
  SCULL_ENFORCE(!path.empty(), "cannot ", verb, " a file whose name is empty");
  SCULL_ENFORCE(path.find('\0') == path.npos, "cannot ", verb, " a file whose name holds a NUL");
  const std::string_view fault =
      FaultInPath(path, permissions.unrestricted ? PathAuthor::kHost : PathAuthor::kModel);
  if (!fault.empty()) {
    Fail(permissions.unrestricted ? StatusCode::kInvalidArgument : StatusCode::kPermissionDenied,
         "cannot ", verb, " '", path, "': ", fault);
  }
  return StartingAt(HostsFolder(permissions.base_folder), AsPath(path));
}

bool IsBeneath(const fs::path& resolved, const std::string& folder) {
  std::error_code error;
  const fs::path root = ResolvedPath(HostsFolder(folder), error);
  return !error && IsWithin(resolved, root);
}

// The path after links. A refusal reads the same whether or not the file exists.
fs::path Granted(const char* verb, const std::string& path, const FilePermissions& permissions,
                 const std::vector<std::string>& folders) {
  std::error_code error;
  fs::path resolved = ResolvedPath(StartingAtBase(verb, path, permissions), error);
  if (permissions.unrestricted) {
    if (error) FailOnFile(verb, path, error);
    return resolved;
  }
  std::string allowed;
  for (const std::string& folder : folders) {
    if (!error && IsBeneath(resolved, folder)) return resolved;
    allowed += StrCat(allowed.empty() ? "only beneath '" : " and '", folder, "'");
  }
  Fail(StatusCode::kPermissionDenied, "permission denied to ", verb, " '", path,
       "': with links followed, this program may ", verb, " ",
       allowed.empty() ? "no file" : allowed, ". Grant the file's folder with --allow-", verb,
       " DIR, or in FilePermissions");
}

}  // namespace

FileHandle OpenForReading(const std::string& path, const FilePermissions& permissions) {
  if (permissions.unrestricted) {
    return FileHandle::Open(AsText(StartingAtBase("read", path, permissions)), path);
  }
  const fs::path file = Granted("read", path, permissions, permissions.readable);
  return FolderHandle(AsText(file.parent_path()), FolderHandle::Purpose::kRead, path)
      .Open(AsText(file.filename()));
}

Destination OpenDestination(const std::string& path, const FilePermissions& permissions) {
  const fs::path file = Granted("write", path, permissions, permissions.writable);
  const auto is_file = [&](const std::string& folder) {
    return !IsBeneath(file.parent_path(), folder) && IsBeneath(file, folder);
  };
  // A granted folder that does not exist yet is still a folder.
  if (!file.has_filename() || std::ranges::any_of(permissions.writable, is_file)) {
    FailOnFile("write", path, EISDIR);
  }
  return {{AsText(file.parent_path()), FolderHandle::Purpose::kWrite, path},
          AsText(file.filename())};
}

void EnforceAbsent(const std::string& path, const FilePermissions& permissions) {
  std::error_code error;
  if (fs::exists(Granted("write", path, permissions, permissions.writable), error)) {
    Fail(StatusCode::kAlreadyExists, "'", path, "' already exists, and overwrite is false");
  }
}

}  // namespace scull
