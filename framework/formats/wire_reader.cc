#include "framework/formats/wire_reader.h"

#include <google/protobuf/wire_format_lite.h>

#include <climits>

#include "framework/formats/file_kind.h"

namespace scull {

WireReader::WireReader(const ByteSource& source, const char* what)
    : what_(what), stream_(source), window_(&stream_, 32 << 10), input_(&window_) {
  SCULL_ENFORCE(source.size() < INT_MAX, "a ", what, " cannot be larger than 2 GiB");
  input_.PushLimit(static_cast<int>(source.size()));
}

void WireReader::Check(bool is_sound) const {
  if (is_sound) return;
  Fail(StatusCode::kDataLoss, "it is not a ", what_, ", or it is cut short or damaged",
       kGetItAgain);
}

void WireReader::Sift(FunctionRef<bool(int)> take, google::protobuf::MessageLite& rest) {
  using Format = google::protobuf::internal::WireFormatLite;
  std::string others;
  {
    google::protobuf::io::StringOutputStream sink(&others);
    google::protobuf::io::CodedOutputStream output(&sink);
    while (input_.BytesUntilLimit() > 0) {
      const uint32_t tag = input_.ReadTag();
      if (Format::GetTagWireType(tag) != Format::WIRETYPE_LENGTH_DELIMITED) {
        Check(Format::SkipField(&input_, tag, &output));
        continue;
      }
      int length = 0;
      Check(input_.ReadVarintSizeAsInt(&length) && length <= input_.BytesUntilLimit());
      const auto outer = input_.PushLimit(length);
      if (!take(Format::GetTagFieldNumber(tag))) {
        Check(input_.ReadString(&field_, length));
        output.WriteTag(tag);
        output.WriteVarint32(length);
        output.WriteString(field_);
      }
      input_.PopLimit(outer);
    }
  }
  Check(rest.ParseFromString(others));
}

void WireReader::Parse(google::protobuf::MessageLite& message) {
  Check(input_.ReadString(&field_, input_.BytesUntilLimit()) && message.ParseFromString(field_));
}

void WireReader::Skip() { Check(input_.Skip(input_.BytesUntilLimit())); }

std::string_view WireReader::Peek() {
  const void* data = nullptr;
  int size = 0;
  input_.GetDirectBufferPointerInline(&data, &size);
  return {static_cast<const char*>(data), static_cast<size_t>(size)};
}

}  // namespace scull
