#include "framework/os/file.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <vector>

#include "framework/core/error.h"
#include "framework/os/path.h"
#include "framework/os/windows/api.h"

namespace scull {
namespace {

constexpr uint64_t kMostInOneCall = 16 << 20;  // network drives refuse much more

// Takes what a call to open a file has just returned.
FileHandle Opened(HANDLE handle, const char* verb, const std::string& path) {
  if (handle == INVALID_HANDLE_VALUE) FailOnFile(verb, path, LastError());
  return Owning(handle, path);
}

BY_HANDLE_FILE_INFORMATION InformationOn(const FileHandle& file) {
  BY_HANDLE_FILE_INFORMATION about;
  if (!GetFileInformationByHandle(HandleOf(file), &about)) {
    FailOnFile("read", file.path(), LastError());
  }
  return about;
}

bool IsFolder(const FileHandle& file) {
  return (InformationOn(file).dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

FileHandle OpenRegular(const std::filesystem::path& absolute, const std::string& path) {
  FileHandle file = Opened(CreateFileW(Verbatim(absolute).c_str(), GENERIC_READ, kShareAll, nullptr,
                                       OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr),
                           "read", path);
  SCULL_ENFORCE(GetFileType(HandleOf(file)) == FILE_TYPE_DISK, "cannot read '", path,
                "': it is a pipe, socket or device, not a regular file");
  if (IsFolder(file)) FailOnFile("read", path, EISDIR);
  return file;
}

// Windows follows links as it opens, so we ask afterwards where that has led.
FileHandle ReachedDirectly(FileHandle file, const std::filesystem::path& absolute,
                           const char* verb) {
  const std::filesystem::path reached = FinalPath(file);
  if (!IsWithin(reached, absolute) || !IsWithin(absolute, reached)) {
    Fail(StatusCode::kPermissionDenied, "cannot ", verb, " '", file.path(),
         "': a link leads elsewhere");
  }
  return file;
}

// Nobody can move the folder, or one above it, while it is open like this.
FileHandle OpenFolder(const std::filesystem::path& folder, bool make, const std::string& path) {
  const char* verb = make ? "write" : "read";
  const std::wstring name = Verbatim(folder);
  FileHandle parent;
  if (make && folder.has_relative_path() &&
      GetFileAttributesW(name.c_str()) == INVALID_FILE_ATTRIBUTES) {
    parent = OpenFolder(folder.parent_path(), make, path);
    if (!CreateDirectoryW(name.c_str(), nullptr) && GetLastError() != ERROR_ALREADY_EXISTS) {
      FailOnFile(verb, path, LastError());
    }
  }
  FileHandle opened = Opened(CreateFileW(name.c_str(), FILE_TRAVERSE | FILE_READ_ATTRIBUTES,
                                         FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING,
                                         FILE_FLAG_BACKUP_SEMANTICS, nullptr),
                             verb, path);
  if (!IsFolder(opened)) FailOnFile(verb, path, ENOTDIR);
  return ReachedDirectly(std::move(opened), folder, verb);
}

std::filesystem::path PathIn(const FileHandle& folder, const std::string& name) {
  return FinalPath(folder) / AsPath(name);
}

// Who may use the file. Empty if there is no such file, or its file system does not say.
std::vector<char> AccessListOf(const std::wstring& file) {
  DWORD bytes = 0;
  GetFileSecurityW(file.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &bytes);
  std::vector<char> list(bytes);
  if (!GetFileSecurityW(file.c_str(), DACL_SECURITY_INFORMATION, list.data(), bytes, &bytes)) {
    list.clear();
  }
  return list;
}

// A virus scanner or an indexer may have a file open for a moment.
template <typename Attempt>
void RetryWhileInUse(const std::string& path, const Attempt& attempt) {
  constexpr DWORD kLongestPauseMs = 256;
  for (DWORD pause = 1; !attempt(); pause *= 2) {
    const std::error_code error = LastError();
    if (error.value() != ERROR_ACCESS_DENIED && error.value() != ERROR_SHARING_VIOLATION) {
      FailOnFile("write", path, error);
    }
    if (pause > kLongestPauseMs) {
      Fail(StatusCode::kPermissionDenied, "cannot write '", path,
           "': it is read-only, or a program has it open");
    }
    Sleep(pause);
  }
}

// A model is two files, so a refusal of the second must come before the first is replaced.
void EnforceReplaceable(const std::wstring& file, const std::string& path) {
  const DWORD attributes = GetFileAttributesW(file.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return;
  if ((attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) FailOnFile("write", path, EISDIR);
  if ((attributes & FILE_ATTRIBUTE_READONLY) != 0) {
    Fail(StatusCode::kPermissionDenied, "cannot write '", path, "': it is read-only");
  }
  RetryWhileInUse(path, [&] {
    const HANDLE alone = CreateFileW(file.c_str(), DELETE, 0, nullptr, OPEN_EXISTING, 0, nullptr);
    return alone != INVALID_HANDLE_VALUE ? CloseHandle(alone)
                                         : GetLastError() == ERROR_FILE_NOT_FOUND;
  });
}

}  // namespace

FileHandle FileHandle::Open(const std::string& name, const std::string& path) {
  std::error_code error;
  const std::filesystem::path absolute = AbsolutePath(AsPath(name), error);
  if (error) FailOnFile("read", path, error);
  return OpenRegular(absolute, path);
}

FileHandle::~FileHandle() {
  if (number_ >= 0) CloseHandle(HandleOf(*this));
}

FileHandle::Status FileHandle::status() const {
  const BY_HANDLE_FILE_INFORMATION about = InformationOn(*this);
  const uint64_t size = uint64_t{about.nFileSizeHigh} << 32 | about.nFileSizeLow;
  const FILETIME written = about.ftLastWriteTime;
  return {size, absl::HashOf(about.nFileIndexHigh, about.nFileIndexLow, size,
                             written.dwHighDateTime, written.dwLowDateTime)};
}

uint64_t FileHandle::Read(uint64_t offset, void* target, uint64_t count) const {
  uint64_t done = 0;
  while (done < count) {
    OVERLAPPED at{};
    at.Offset = static_cast<DWORD>(offset + done);
    at.OffsetHigh = static_cast<DWORD>((offset + done) >> 32);
    DWORD got = 0;
    if (!ReadFile(HandleOf(*this), static_cast<char*>(target) + done,
                  static_cast<DWORD>(std::min(count - done, kMostInOneCall)), &got, &at) &&
        GetLastError() != ERROR_HANDLE_EOF) {
      FailOnFile("read", path_, LastError());
    }
    if (got == 0) break;
    done += got;
  }
  return done;
}

// Windows takes no such hint for a file that is not mapped, and reads ahead by itself.
void FileHandle::WillRead(uint64_t, uint64_t) const {}

std::shared_ptr<void> FileHandle::Map(uint64_t size) const {
  const HANDLE mapping =
      CreateFileMappingW(HandleOf(*this), nullptr, PAGE_WRITECOPY, 0, 0, nullptr);
  if (!mapping) FailOnFile("map", path_, LastError());
  const FileHandle closes_mapping = Owning(mapping, path_);  // the view outlives it
  void* data = MapViewOfFile(mapping, FILE_MAP_COPY, 0, 0, size);
  if (!data) FailOnFile("map", path_, LastError());
  return {data, UnmapViewOfFile};
}

void FileHandle::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    DWORD written = 0;
    const auto count = static_cast<DWORD>(std::min<uint64_t>(bytes.size(), kMostInOneCall));
    if (!WriteFile(HandleOf(*this), bytes.data(), count, &written, nullptr)) {
      FailOnFile("write", path_, LastError());
    }
    bytes.remove_prefix(written);
  }
}

void FileHandle::Sync() const {
  if (!FlushFileBuffers(HandleOf(*this))) FailOnFile("write", path_, LastError());
}

FolderHandle::FolderHandle(const std::string& folder, Purpose purpose, const std::string& path)
    : folder_(OpenFolder(AsPath(folder), purpose == Purpose::kWrite, path)) {}

FileHandle FolderHandle::Open(const std::string& name) const {
  const std::filesystem::path file = PathIn(folder_, name);
  return ReachedDirectly(OpenRegular(file, folder_.path()), file, "read");
}

FileHandle FolderHandle::CreateTemporary(const std::string& name,
                                         std::string* temporary_name) const {
  static std::atomic<uint64_t> serial;
  const std::wstring old = Verbatim(PathIn(folder_, name));
  EnforceReplaceable(old, folder_.path());
  std::vector<char> access = AccessListOf(old);
  SECURITY_ATTRIBUTES security{sizeof security, access.empty() ? nullptr : access.data(), FALSE};
  while (true) {
    *temporary_name = StrCat(".scull-", GetCurrentProcessId(), "-", serial++, ".tmp");
    const std::wstring temporary = Verbatim(PathIn(folder_, *temporary_name));
    const HANDLE handle = CreateFileW(temporary.c_str(), GENERIC_WRITE, kShareAll, &security,
                                      CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr);
    if (handle != INVALID_HANDLE_VALUE || GetLastError() != ERROR_FILE_EXISTS) {
      return Opened(handle, "write", folder_.path());
    }
  }
}

void FolderHandle::Rename(const std::string& from, const std::string& to, bool overwrite) const {
  const std::wstring source = Verbatim(PathIn(folder_, from));
  const std::wstring target = Verbatim(PathIn(folder_, to));
  const DWORD flags = MOVEFILE_WRITE_THROUGH | (overwrite ? MOVEFILE_REPLACE_EXISTING : 0);
  RetryWhileInUse(folder_.path(),
                  [&] { return MoveFileExW(source.c_str(), target.c_str(), flags); });
}

void FolderHandle::Remove(const std::string& name) const noexcept {
  DeleteFileW(Verbatim(PathIn(folder_, name)).c_str());
}

bool MeansNoRoom(int error_number) {
  return error_number == ENOSPC || error_number == EFBIG || error_number == EMFILE ||
         error_number == ENOMEM;
}

}  // namespace scull
