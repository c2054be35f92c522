#pragma once

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message_lite.h>

#include <string>

#include "framework/core/function_ref.h"
#include "framework/formats/byte_source.h"

namespace scull {

// Reads a binary protobuf message a field at a time. Parsing a whole program at once would take
// several times its size in fresh memory, and getting that takes longer than the parsing does.
class WireReader {
 public:
  // `what` names the message in errors.
  WireReader(const ByteSource& source, const char* what);

  // Reads a message to its end. `take` gets the number of each field that has a length, and may
  // read it as a message by calling this or Parse, or Skip it, and then returns true. All other
  // fields are parsed into `rest`.
  void Sift(FunctionRef<bool(int)> take, google::protobuf::MessageLite& rest);

  // These three are for `take`.
  void Parse(google::protobuf::MessageLite& message);
  void Skip();
  std::string_view Peek();  // as many of the field's first bytes as are at hand

 private:
  struct Stream final : google::protobuf::io::CopyingInputStream {
    explicit Stream(const ByteSource& source) : cursor(source) {}
    int Read(void* buffer, int size) override {
      return static_cast<int>(cursor.ReadSome(buffer, size));
    }
    ByteCursor cursor;
  };

  void Check(bool is_sound) const;

  const char* what_;
  Stream stream_;
  google::protobuf::io::CopyingInputStreamAdaptor window_;
  google::protobuf::io::CodedInputStream input_;
  std::string field_;
};

}  // namespace scull
