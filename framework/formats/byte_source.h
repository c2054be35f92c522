#pragma once

// Bytes to parse, in a file or in memory.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "framework/core/tensor.h"
#include "framework/formats/file_access.h"

namespace scull {

// Any number of threads may read it at once.
class SCULL_API ByteSource {
 public:
  static ByteSource File(const std::string& path, const FilePermissions& permissions = {});
  static ByteSource Memory(std::string_view bytes);    // borrowed
  static ByteSource Memory(const DenseTensor& bytes);  // a uint8 tensor on the CPU, shared

  const std::string& name() const { return name_; }  // for messages, quoted if it is a path
  void set_name(std::string name) { name_ = std::move(name); }
  uint64_t size() const { return size_; }
  // Changes when the file is replaced or written to.
  uint64_t stamp() const { return stamp_; }

  // Throws unless all the bytes are there.
  void Read(uint64_t offset, void* target, uint64_t count) const;
  std::string ReadPrefix(uint64_t most) const;
  std::string ReadAll() const { return ReadPrefix(size_); }
  // A hint. The system reads ahead by itself only for one reader that skips nothing.
  void WillRead(uint64_t offset, uint64_t count) const;

  // All the bytes without a copy: a private mapping of the file, or the tensor's own memory. Null
  // if they are only borrowed.
  std::shared_ptr<Buffer> Map() const;

 private:
  ByteSource() = default;

  std::string name_ = "the data in memory";
  FileHandle file_;
  const char* memory_ = nullptr;
  std::shared_ptr<Buffer> shared_;
  uint64_t size_ = 0;
  uint64_t stamp_ = 0;
};

// Bytes in order, for a parser that does not care where they come from.
class ByteReader {
 public:
  static constexpr uint64_t kUnknown = UINT64_MAX;

  virtual uint64_t remaining() const = 0;
  // Gives fewer than `count` only at the end.
  virtual uint64_t ReadSome(void* target, uint64_t count) = 0;

 protected:
  ~ByteReader() = default;
};

// A position in a ByteSource. Small reads that lie close together share one system call, and those
// that lie far apart fetch little that is not wanted.
class ByteCursor final : public ByteReader {
 public:
  explicit ByteCursor(const ByteSource& source) : source_(source) {}

  uint64_t position() const { return position_; }
  void Seek(uint64_t position) { position_ = position; }
  uint64_t remaining() const override { return source_.size() - position_; }
  uint64_t ReadSome(void* target, uint64_t count) override;

 private:
  const ByteSource& source_;
  uint64_t position_ = 0;
  uint64_t window_start_ = 0;
  std::string window_;
};

}  // namespace scull
