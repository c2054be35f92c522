#pragma once

// Open files and folders. Each keeps the `path` that the user gave, which its errors name.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "framework/core/export.h"

namespace scull {

class SCULL_API FileHandle {
 public:
  struct Status {
    uint64_t size;
    uint64_t stamp;  // changes when the file is replaced or written to
  };

  // Opens `name` for reading if it leads to a regular file: a pipe or device could make us wait.
  static FileHandle Open(const std::string& name, const std::string& path);

  FileHandle() = default;
  FileHandle(int number, std::string path) : number_(number), path_(std::move(path)) {}
  FileHandle(FileHandle&& other) noexcept { *this = std::move(other); }
  FileHandle& operator=(FileHandle&& other) noexcept;
  ~FileHandle();

  int number() const { return number_; }  // negative if nothing is open
  const std::string& path() const { return path_; }
  Status status() const;

  // Gives fewer than `count` bytes only at the end. Any number of threads may read at once.
  uint64_t Read(uint64_t offset, void* target, uint64_t count) const;
  // Starts the disk on bytes that will be read soon, unless they seem to be cached.
  void WillRead(uint64_t offset, uint64_t count) const;
  // Writable but private, so that whoever changes a byte gets a copy of its page.
  std::shared_ptr<void> Map(uint64_t size) const;
  void Write(std::string_view bytes) const;
  void Sync() const;  // waits for the disk

 private:
  int number_ = -1;
  std::string path_;
};

// Follows no link, so one that appears after a path was judged cannot lead anywhere else.
class SCULL_API FolderHandle {
 public:
  enum class Purpose { kRead, kWrite };

  // `folder` is absolute. For writing, it is made if need be.
  FolderHandle(const std::string& folder, Purpose purpose, const std::string& path);

  FileHandle Open(const std::string& name) const;  // as FileHandle::Open does
  // A new file, under an unused name, that may take the place of `name`. That must be absent or a
  // regular file, whose permissions the new one gets.
  FileHandle CreateTemporary(const std::string& name, std::string* temporary_name) const;
  void Rename(const std::string& from, const std::string& to, bool overwrite) const;
  void Remove(const std::string& name) const noexcept;

 private:
  FileHandle folder_;
};

// Throws "cannot VERB 'path': " with the system's reason for `error_number`.
[[noreturn]] SCULL_API void FailOnFile(const char* verb, const std::string& path, int error_number);
[[noreturn]] SCULL_API void FailOnFile(const char* verb, const std::string& path,
                                       std::error_code error);

// Whether it says that the disk, a quota, the memory or a table of the system's is full.
bool MeansNoRoom(int error_number);

}  // namespace scull
