#include "framework/formats/file_streams.h"
#include "framework/formats/atomic_file.h"
#include "framework/formats/byte_source.h"

namespace scull {
namespace {

class FileInput final : std::streambuf, public std::istream {
 public:
  explicit FileInput(ByteSource source) : std::istream(this), source_(std::move(source)) {
    exceptions(badbit);
  }

 private:
  using Position = std::streampos;

  uint64_t Tell() const { return cursor_.position() - (egptr() - gptr()); }

  int underflow() override {
    setg(window_, window_, window_ + cursor_.ReadSome(window_, sizeof window_));
    return gptr() == egptr() ? EOF : static_cast<unsigned char>(*gptr());
  }

  Position seekoff(std::streamoff offset, seekdir from, openmode mode) override {
    const uint64_t origin = from == beg ? 0 : from == cur ? Tell() : source_.size();
    return seekpos(static_cast<std::streamoff>(origin + offset), mode);
  }

  Position seekpos(Position position, openmode) override {
    if (static_cast<uint64_t>(position) > source_.size()) return -1;
    cursor_.Seek(position);
    setg(nullptr, nullptr, nullptr);
    return position;
  }

  ByteSource source_;
  ByteCursor cursor_{source_};
  char window_[1 << 16];
};

struct FileOutput final : std::streambuf {
  FileOutput(const std::string& path, const FilePermissions& permissions)
      : file(path, permissions) {}

  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    file.Write({bytes, static_cast<size_t>(count)});
    return count;
  }

  int overflow(int character) override {
    const auto byte = static_cast<char>(character);
    return character == EOF ? 0 : static_cast<int>(xsputn(&byte, 1));
  }

  AtomicFile file;
};

}  // namespace

std::unique_ptr<std::istream> OpenFileStream(const std::string& path,
                                             const FilePermissions& permissions) {
  return std::make_unique<FileInput>(ByteSource::File(path, permissions));
}

void WriteFileStream(const std::string& path, const FilePermissions& permissions,
                     FunctionRef<void(std::ostream&)> write) {
  FileOutput output(path, permissions);
  std::ostream stream(&output);
  stream.exceptions(std::ios::badbit);
  write(stream);
  if (!stream) Fail(StatusCode::kDataLoss, "cannot write '", path, "': the stream has failed");
  output.file.Commit();
}

}  // namespace scull
