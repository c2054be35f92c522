#include "framework/formats/atomic_file.h"

#include <utility>

namespace scull {

AtomicFile::AtomicFile(const std::string& path, const FilePermissions& permissions)
    : destination_(OpenDestination(path, permissions)),
      file_(destination_.folder.CreateTemporary(destination_.name, &temporary_name_)) {}

AtomicFile::~AtomicFile() {
  file_ = {};
  if (!temporary_name_.empty()) destination_.folder.Remove(temporary_name_);
}

void AtomicFile::Write(std::string_view bytes) {
  constexpr size_t kMostPending = 64 << 10;
  if (pending_.size() + bytes.size() > kMostPending) file_.Write(std::exchange(pending_, {}));
  if (bytes.size() > kMostPending) return file_.Write(bytes);
  pending_ += bytes;
}

void AtomicFile::Flush() {
  file_.Write(std::exchange(pending_, {}));
  file_.Sync();
}

void AtomicFile::Commit(bool overwrite) {
  Flush();     // or a power cut could leave the new name on a file with no data
  file_ = {};  // Windows lets nobody replace a file that is open
  destination_.folder.Rename(temporary_name_, destination_.name, overwrite);
  temporary_name_.clear();
}

}  // namespace scull
