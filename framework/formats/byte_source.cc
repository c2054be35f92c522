#include "framework/formats/byte_source.h"

#include <algorithm>
#include <cstring>

namespace scull {

ByteSource ByteSource::File(const std::string& path, const FilePermissions& permissions) {
  ByteSource source;
  source.file_ = OpenForReading(path, permissions);
  source.name_ = StrCat("'", path, "'");
  const FileHandle::Status status = source.file_.status();
  source.size_ = status.size;
  source.stamp_ = status.stamp;
  return source;
}

ByteSource ByteSource::Memory(std::string_view bytes) {
  ByteSource source;
  source.memory_ = bytes.data();
  source.size_ = bytes.size();
  return source;
}

ByteSource ByteSource::Memory(const DenseTensor& bytes) {
  SCULL_ENFORCE(bytes.dtype() == DataType::kUInt8 && bytes.place().is_cpu(),
                "a file's bytes must be a uint8 tensor on the CPU, not ", bytes);
  ByteSource source = Memory({static_cast<const char*>(bytes.raw_data()), bytes.bytes()});
  source.shared_ = bytes.buffer();
  return source;
}

void ByteSource::Read(uint64_t offset, void* target, uint64_t count) const {
  if (offset > size_ || count > size_ - offset) {
    Fail(StatusCode::kOutOfRange, name_, " has no ", count, " bytes at offset ", offset);
  }
  if (memory_) {
    if (count > 0) std::memcpy(target, memory_ + offset, count);
  } else if (file_.Read(offset, target, count) < count) {
    Fail(StatusCode::kDataLoss, name_, " shrank while it was being read");
  }
}

std::string ByteSource::ReadPrefix(uint64_t most) const {
  std::string bytes(std::min(most, size_), '\0');
  Read(0, bytes.data(), bytes.size());
  return bytes;
}

void ByteSource::WillRead(uint64_t offset, uint64_t count) const {
  if (file_.number() >= 0 && offset < size_)
    file_.WillRead(offset, std::min(count, size_ - offset));
}

std::shared_ptr<Buffer> ByteSource::Map() const {
  if (shared_) {
    return std::make_shared<Buffer>(Buffer{const_cast<char*>(memory_), size_, CPUPlace(), shared_});
  }
  if (file_.number() < 0 || size_ == 0) return nullptr;
  std::shared_ptr<void> owner = file_.Map(size_);
  return std::make_shared<Buffer>(Buffer{owner.get(), size_, CPUPlace(), std::move(owner)});
}

uint64_t ByteCursor::ReadSome(void* target, uint64_t count) {
  constexpr uint64_t kSmallestWindow = 256;
  constexpr uint64_t kLargestWindow = 64 << 10;
  constexpr uint64_t kWorthACall = 4 << 10;  // copying this much costs about one system call

  count = std::min(count, remaining());
  if (count == 0) return 0;
  const uint64_t window_end = window_start_ + window_.size();
  if (position_ < window_start_ || position_ + count > window_end) {
    if (count >= kWorthACall) {
      source_.Read(position_, target, count);
      position_ += count;
      return count;
    }
    const bool is_near = position_ >= window_start_ && position_ < window_end + kWorthACall;
    const uint64_t wanted = is_near ? std::min(window_.size() * 4, kLargestWindow) : 0;
    window_.resize(std::min(std::max({wanted, kSmallestWindow, count}), remaining()));
    window_start_ = position_;
    source_.Read(position_, window_.data(), window_.size());
  }
  std::memcpy(target, window_.data() + (position_ - window_start_), count);
  position_ += count;
  return count;
}

}  // namespace scull
