#include "api/cli/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "framework/core/limits.h"
#include "framework/formats/byte_source.h"
#include "framework/formats/file_kind.h"
#include "framework/os/command/process.h"
#include "framework/os/path.h"

namespace scull::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kBlockBytes = 1 << 16;
constexpr int kMostEntries = 100'000;
constexpr size_t kLongestName = 1024;

// Weights hardly compress, so this leaves room for any model and none for a bomb.
int64_t MostUnpacked(uint64_t packed) {
  return std::min((256 << 20) + 32 * static_cast<int64_t>(packed), Limits().max_activation_bytes);
}

std::string Tidied(const fs::path& name) {
  return AsText(("/" / name).lexically_normal().relative_path());
}

// Its own name, and those that it is a hard and a soft link to.
using EntryPaths = std::array<std::optional<fs::path>, 3>;

template <typename Letter>
std::optional<fs::path> PathOrNone(const Letter* text) {
  if (!text) return std::nullopt;
  SCULL_ENFORCE_LE(std::basic_string_view(text).size(), kLongestName, "length of a name");
  if constexpr (std::is_same_v<Letter, char>) return AsPath(text);
  return text;
}

// libarchive keeps names whole only in the system's own kind of letter. But the older tar formats
// name no encoding, and it would widen their bytes one by one.
EntryPaths PathsOfEntry(archive_entry* entry, int format) {
  const bool are_bytes = (format & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
                         format != ARCHIVE_FORMAT_TAR_PAX_INTERCHANGE;
  if (are_bytes || std::is_same_v<fs::path::value_type, char>) {
    return {PathOrNone(archive_entry_pathname(entry)), PathOrNone(archive_entry_hardlink(entry)),
            PathOrNone(archive_entry_symlink(entry))};
  }
  return {PathOrNone(archive_entry_pathname_w(entry)), PathOrNone(archive_entry_hardlink_w(entry)),
          PathOrNone(archive_entry_symlink_w(entry))};
}

class Unpacker {
 public:
  explicit Unpacker(const std::string& path) : file_(ByteSource::File(path)) {
    most_ = MostUnpacked(file_.size());
    for (const auto support :
         {archive_read_support_format_tar, archive_read_support_format_zip_seekable,
          archive_read_support_filter_bzip2, archive_read_support_filter_xz,
          archive_read_support_filter_zstd}) {
      support(archive_.get());
    }
    // zlib checks gzip's checksum, and libarchive does not.
    if (file_.ReadPrefix(2) == "\x1f\x8b") gzip_.reset(gzdopen(OpenDescriptor(path), "rb"));
    if (!gzip_) archive_read_set_seek_callback(archive_.get(), Seek);
    Check(archive_read_open(archive_.get(), this, nullptr, gzip_ ? Inflate : ReadBlock, nullptr));
  }

  ArchiveFiles ReadAll() {
    archive_entry* entry = nullptr;
    for (int count = 1; Check(archive_read_next_header(archive_.get(), &entry)) != ARCHIVE_EOF;
         ++count) {
      SCULL_ENFORCE_LE(count, kMostEntries, "number of files");
      Read(entry);
    }
    const void* rest = nullptr;  // the checksum comes after the tar's padding
    while (gzip_ && Check(Inflate(archive_.get(), this, &rest)) > 0) Count(kBlockBytes);
    for (const auto& [name, target] : links_) {
      const auto file = files_.find(target);
      if (file == files_.end()) continue;
      Count(std::ssize(file->second));
      files_[name] = file->second;
    }
    return std::move(files_);
  }

 private:
  // libarchive's own way to open a file does not take UTF-8 on every system.
  static la_ssize_t ReadBlock(archive* reader, void* self, const void** block) try {
    Unpacker& unpacker = *static_cast<Unpacker*>(self);
    *block = unpacker.block_.data();
    const auto count =
        std::min<int64_t>(std::ssize(unpacker.file_) - unpacker.position_, kBlockBytes);
    if (count <= 0) return 0;
    unpacker.file_.Read(unpacker.position_, unpacker.block_.data(), count);
    unpacker.position_ += count;
    return count;
  } catch (const Error& error) {
    archive_set_error(reader, EIO, "%s", error.what());
    return ARCHIVE_FATAL;
  }

  static la_int64_t Seek(archive*, void* self, la_int64_t offset, int from) {
    Unpacker& unpacker = *static_cast<Unpacker*>(self);
    const int64_t origin = from == SEEK_SET   ? 0
                           : from == SEEK_CUR ? unpacker.position_
                                              : std::ssize(unpacker.file_);
    if (offset < -origin || offset > INT64_MAX - origin) return ARCHIVE_FATAL;
    return unpacker.position_ = origin + offset;
  }

  static la_ssize_t Inflate(archive* reader, void* self, const void** block) {
    Unpacker& unpacker = *static_cast<Unpacker*>(self);
    *block = unpacker.block_.data();
    const int count = gzread(unpacker.gzip_.get(), unpacker.block_.data(), kBlockBytes);
    int status = Z_OK;
    gzerror(unpacker.gzip_.get(), &status);
    if (status == Z_OK) return count;
    archive_set_error(reader, EIO, "its compressed data is damaged or cut short");
    return ARCHIVE_FATAL;
  }

  [[noreturn]] void FailAsDamaged() const {
    const char* reason = archive_error_string(archive_.get());
    Fail(StatusCode::kDataLoss, WithoutLineEnd(reason ? reason : "it is cut short"),
         ". Only a whole tar or zip file without a password can be read", kGetItAgain);
  }

  static std::string_view WithoutLineEnd(std::string_view text) {
    return text.substr(0, text.find('\n'));
  }

  // A warning is about a name or an attribute.
  la_ssize_t Check(la_ssize_t status) const {
    if (status < 0 && status != ARCHIVE_WARN) FailAsDamaged();
    return status;
  }

  void Count(int64_t bytes) {
    if (bytes < 0 || bytes > most_ - unpacked_ || archive_filter_bytes(archive_.get(), 0) > most_) {
      Fail(StatusCode::kResourceExhausted, "it unpacks to more than ", most_ >> 20,
           " MiB, the limit for an archive of its size. If you trust it, unpack it first");
    }
    unpacked_ += bytes;
  }

  void Read(archive_entry* entry) {
    const auto [written, hard, soft] = PathsOfEntry(entry, archive_format(archive_.get()));
    const int64_t size = archive_entry_size(entry);
    Count(size);
    if (!written) return;
    const std::string name = Tidied(*written);
    if (hard || soft) {
      links_.emplace_back(name, Tidied(hard ? *hard : AsPath(name).parent_path() / *soft));
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
      std::string& bytes = files_[name] = {};
      bytes.reserve(size);
      // Reading to the end is what checks a zip's checksum.
      std::array<char, kBlockBytes> block;
      while (const la_ssize_t got = archive_read_data(archive_.get(), block.data(), block.size())) {
        if (got < 0) FailAsDamaged();
        SCULL_ENFORCE(got <= size - std::ssize(bytes), "'", name, "' is larger than it declares");
        bytes.append(block.data(), got);
      }
    }
  }

  ByteSource file_;
  int64_t position_ = 0;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> gzip_{nullptr, gzclose};
  std::vector<char> block_ = std::vector<char>(kBlockBytes);
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  int64_t most_ = 0;
  int64_t unpacked_ = 0;
  ArchiveFiles files_;
  std::vector<std::pair<std::string, std::string>> links_;
};

}  // namespace

ArchiveFiles ReadArchive(const std::string& path) try {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive gives names in the locale's encoding
  // libarchive refuses an empty zip.
  if (ByteSource::File(path).ReadPrefix(4) == "PK\5\6") return {};
  return Unpacker(path).ReadAll();
} catch (...) {
  RethrowWithContext(StrCat("cannot read the archive '", path, "': "));
}

}  // namespace scull::cli
