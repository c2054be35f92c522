#include "framework/formats/tensor_stream.h"

#include <istream>
#include <ostream>

#include "framework/core/device_context.h"
#include "framework/formats/tensor_record.h"

namespace scull {
namespace {

class StreamReader final : public ByteReader {
 public:
  explicit StreamReader(std::istream& stream) : stream_(stream) {
    SCULL_ENFORCE(!stream.fail(), "cannot be read: the stream is not open, or has already failed");
    std::streambuf& buffer = *stream.rdbuf();
    const std::streamoff here = buffer.pubseekoff(0, std::ios::cur, std::ios::in);
    const std::streamoff end =
        here < 0 ? here : std::streamoff(buffer.pubseekoff(0, std::ios::end, std::ios::in));
    if (end < 0) return;
    buffer.pubseekpos(here, std::ios::in);
    remaining_ = end > here ? end - here : 0;
  }

  uint64_t remaining() const override { return remaining_; }

  uint64_t ReadSome(void* target, uint64_t count) override {
    const uint64_t got =
        stream_.read(static_cast<char*>(target), static_cast<std::streamsize>(count)).gcount();
    if (remaining_ != kUnknown) remaining_ -= got;
    return got;
  }

  void Skip(uint64_t count) {
    if (count == 0) return;
    SCULL_ENFORCE(
        remaining_ != kUnknown && stream_.seekg(static_cast<std::streamoff>(count), std::ios::cur),
        "cannot be sliced: the stream cannot seek");
    remaining_ -= count;
  }

  DenseTensor ReadElements(DenseTensor tensor, const Place& place) {
    if (remaining_ == kUnknown) {  // the header's claim could not be checked
      auto bytes =
          std::make_shared<std::string>(ReadRecordBytes(*this, tensor.bytes(), "elements"));
      tensor.ResetBuffer(
          std::make_shared<Buffer>(Buffer{bytes->data(), bytes->size(), CPUPlace(), bytes}));
      tensor = CopyTo(tensor, CPUPlace());  // a string's bytes may not be aligned
    } else if (ReadSome(tensor.mutable_data(CPUPlace(), tensor.dtype()), tensor.bytes()) <
               tensor.bytes()) {
      Fail(StatusCode::kDataLoss, "ends before its elements do");
    }
    if (tensor.dtype() == DataType::kBool) NormalizeBools(tensor.data<bool>(), tensor.bytes());
    return place.is_cpu() ? tensor : CopyTo(tensor, place);
  }

 private:
  std::istream& stream_;
  uint64_t remaining_ = kUnknown;
};

[[noreturn]] void RethrowFromStream() { RethrowWithContext("reading a stream: the tensor "); }

StoredTensor Read(std::istream& stream, RecordKind kind, const Place& place) try {
  StreamReader reader(stream);
  StoredTensor stored = ReadRecordHeader(reader, kind);
  stored.tensor = reader.ReadElements(std::move(stored.tensor), place);
  return stored;
} catch (...) {
  RethrowFromStream();
}

SelectedRows ReadTable(std::istream& stream, const Place& place) {
  StoredTensor stored = Read(stream, RecordKind::kSelectedRows, place);
  *stored.table->mutable_value() = std::move(stored.tensor);
  return std::move(*stored.table);
}

void Write(std::ostream& stream, const std::string& header, const DenseTensor& tensor) try {
  const DenseTensor host = detail::OnHost(tensor);
  stream.write(header.data(), std::ssize(header));
  stream.write(static_cast<const char*>(host.raw_data()),
               static_cast<std::streamsize>(host.bytes()));
  if (!stream) Fail(StatusCode::kDataLoss, "the stream has failed");
} catch (...) {
  RethrowWithContext("cannot write a tensor: ");
}

}  // namespace

void SerializeToStream(std::ostream& stream, const DenseTensor& tensor) {
  tensor.raw_data();  // throws, before anything is written, unless the elements are there
  Write(stream, RecordHeader(tensor, tensor.dtype()), tensor);
}

void SerializeToStream(std::ostream& stream, const SelectedRows& table) {
  table.value().raw_data();
  Write(stream, RecordHeader(table), table.value());
}

void DeserializeFromStream(std::istream& stream, DenseTensor* tensor) {
  *tensor = Read(stream, RecordKind::kDense, CPUPlace()).tensor;
}

void DeserializeFromStream(std::istream& stream, SelectedRows* table) {
  *table = ReadTable(stream, CPUPlace());
}

void SerializeToStream(std::ostream& stream, const DenseTensor& tensor, const DeviceContext&) {
  SerializeToStream(stream, tensor);
}

void SerializeToStream(std::ostream& stream, const SelectedRows& table, const DeviceContext&) {
  SerializeToStream(stream, table);
}

void DeserializeFromStream(std::istream& stream, DenseTensor* tensor,
                           const DeviceContext& context) {
  *tensor = Read(stream, RecordKind::kDense, context.place()).tensor;
}

void DeserializeFromStream(std::istream& stream, SelectedRows* table,
                           const DeviceContext& context) {
  *table = ReadTable(stream, context.place());
}

void DeserializeFromStream(std::istream& stream, DenseTensor* tensor, const DeviceContext& context,
                           int64_t seek, const std::vector<int64_t>& shape) try {
  StreamReader reader(stream);
  StoredTensor stored = ReadRecordHeader(reader, RecordKind::kDense);
  const uint64_t whole = stored.tensor.bytes();
  SliceStoredTensor(stored, seek, shape);
  reader.Skip(stored.offset);
  DenseTensor slice = reader.ReadElements(stored.tensor, context.place());
  reader.Skip(whole - stored.offset - slice.bytes());
  *tensor = std::move(slice);
} catch (...) {
  RethrowFromStream();
}

}  // namespace scull
