#include "framework/os/file.h"

#include <absl/hash/hash.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "framework/core/error.h"

namespace scull {
namespace {

void EnforceRegular(const struct stat& status, const char* verb, const std::string& path) {
  if (S_ISDIR(status.st_mode)) FailOnFile(verb, path, EISDIR);
  SCULL_ENFORCE(!S_ISLNK(status.st_mode), "cannot ", verb, " '", path, "': it is a broken link");
  SCULL_ENFORCE(S_ISREG(status.st_mode), "cannot ", verb, " '", path,
                "': it is a pipe, socket or device, not a regular file");
}

// Takes what a call to open a file has just returned.
FileHandle Opened(int number, const char* verb, const std::string& path) {
  if (number < 0) FailOnFile(verb, path, errno);
  return {number, path};
}

// Looks before it opens, because opening a device can have effects, and again after.
FileHandle OpenRegular(int folder, const std::string& name, bool follow, const std::string& path) {
  struct stat status;
  if (fstatat(folder, name.c_str(), &status, follow ? 0 : AT_SYMLINK_NOFOLLOW) != 0) {
    FailOnFile("read", path, errno);
  }
  EnforceRegular(status, "read", path);
  const int flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | (follow ? 0 : O_NOFOLLOW);
  FileHandle file = Opened(openat(folder, name.c_str(), flags), "read", path);
  if (fstat(file.number(), &status) != 0) FailOnFile("read", path, errno);
  EnforceRegular(status, "read", path);
  return file;
}

}  // namespace

FileHandle FileHandle::Open(const std::string& name, const std::string& path) {
  return OpenRegular(AT_FDCWD, name, true, path);
}

FileHandle::~FileHandle() {
  if (number_ >= 0) close(number_);
}

FileHandle::Status FileHandle::status() const {
  struct stat status;
  if (fstat(number_, &status) != 0) FailOnFile("read", path_, errno);
  const timespec written = status.st_mtim;
  return {static_cast<uint64_t>(status.st_size),
          absl::HashOf(status.st_ino, status.st_size, written.tv_sec, written.tv_nsec)};
}

uint64_t FileHandle::Read(uint64_t offset, void* target, uint64_t count) const {
  uint64_t done = 0;
  while (done < count) {
    const ssize_t got = pread(number_, static_cast<char*>(target) + done, count - done,
                              static_cast<off_t>(offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) FailOnFile("read", path_, errno);
    if (got == 0) break;
    done += got;
  }
  return done;
}

void FileHandle::WillRead(uint64_t offset, uint64_t count) const {
  constexpr uint64_t kStretch = 4 << 20;  // that one cached byte speaks for
  constexpr uint64_t kHint = 256 << 10;   // the system cuts short a hint that is much longer
  for (const uint64_t end = offset + count; offset < end;) {
    const uint64_t stop = std::min(end, offset + kStretch);
    char last = 0;
    const iovec probe{&last, 1};
    if (preadv2(number_, &probe, 1, static_cast<off_t>(stop - 1), RWF_NOWAIT) != 1) {
      for (; offset < stop; offset += kHint) {
        posix_fadvise(number_, static_cast<off_t>(offset),
                      static_cast<off_t>(std::min(kHint, stop - offset)), POSIX_FADV_WILLNEED);
      }
    }
    offset = stop;
  }
}

std::shared_ptr<void> FileHandle::Map(uint64_t size) const {
  void* data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, number_, 0);
  if (data == MAP_FAILED) FailOnFile("map", path_, errno);
  return {data, [size](void* start) { munmap(start, size); }};
}

void FileHandle::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) FailOnFile("write", path_, errno);
    bytes.remove_prefix(written);
  }
}

void FileHandle::Sync() const {
  if (fsync(number_) != 0) FailOnFile("write", path_, errno);
}

FolderHandle::FolderHandle(const std::string& folder, Purpose purpose, const std::string& path) {
  constexpr int kFlags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  const char* verb = purpose == Purpose::kWrite ? "write" : "read";
  folder_ = Opened(open("/", kFlags), verb, path);
  for (const auto& step : std::filesystem::path(folder).relative_path()) {
    int next = openat(folder_.number(), step.c_str(), kFlags);
    if (next < 0 && errno == ENOENT && purpose == Purpose::kWrite &&
        (mkdirat(folder_.number(), step.c_str(), 0777) == 0 || errno == EEXIST)) {
      next = openat(folder_.number(), step.c_str(), kFlags);
    }
    folder_ = Opened(next, verb, path);
  }
}

FileHandle FolderHandle::Open(const std::string& name) const {
  return OpenRegular(folder_.number(), name, false, folder_.path());
}

FileHandle FolderHandle::CreateTemporary(const std::string& name,
                                         std::string* temporary_name) const {
  static std::atomic<uint64_t> serial;
  struct stat old;
  const bool replaces = fstatat(folder_.number(), name.c_str(), &old, AT_SYMLINK_NOFOLLOW) == 0;
  if (replaces) EnforceRegular(old, "write", folder_.path());
  const mode_t mode = replaces ? old.st_mode & 0777 : 0666;
  int number = -1;
  do {
    *temporary_name = StrCat(".scull-", getpid(), "-", serial++, ".tmp");
    number = openat(folder_.number(), temporary_name->c_str(),
                    O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  } while (number < 0 && errno == EEXIST);
  FileHandle file = Opened(number, "write", folder_.path());
  if (replaces) fchmod(number, mode);  // undoes the umask, on file systems that have modes
  return file;
}

void FolderHandle::Rename(const std::string& from, const std::string& to, bool overwrite) const {
  if (renameat2(folder_.number(), from.c_str(), folder_.number(), to.c_str(),
                overwrite ? 0 : RENAME_NOREPLACE) != 0) {
    FailOnFile("write", folder_.path(), errno);
  }
}

void FolderHandle::Remove(const std::string& name) const noexcept {
  unlinkat(folder_.number(), name.c_str(), 0);
}

bool MeansNoRoom(int error_number) {
  return error_number == ENOSPC || error_number == EDQUOT || error_number == EFBIG ||
         error_number == EMFILE || error_number == ENOMEM;
}

}  // namespace scull
