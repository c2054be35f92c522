#pragma once

// The parts of an .nb file, for nb.cc to put together.

#include <cstring>
#include <string>
#include <string_view>

#include "framework/formats/file_kind.h"
#include "framework/program/program.h"

namespace scull::nb {

// Takes little-endian values off the front of some bytes.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  std::string_view Bytes(uint64_t count) {
    if (count > rest_.size()) {
      Fail(StatusCode::kDataLoss, "it is cut short: ", count, " bytes are needed where ",
           rest_.size(), " are present", kGetItAgain);
    }
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <typename T>
  T Number() {
    T value;
    std::memcpy(&value, Bytes(sizeof(T)).data(), sizeof(T));
    return value;
  }

  void ExpectEnd() const { SCULL_ENFORCE(rest_.empty(), rest_.size(), " bytes are left over"); }

 private:
  std::string_view rest_;
};

template <typename T>
void Append(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

// A list attribute from its elements' bytes, which need not be aligned.
Attribute ListOf(AttrType type, std::string_view elements);

// Checks that `data` holds exactly the elements, and that the name is new.
void AddWeight(const std::string& name, int data_type, std::string_view dims, std::string_view data,
               NamedTensors& weights);

// Meta version 0.
Program ReadNaiveProgram(std::string_view bytes);
NamedTensors ReadNaiveWeights(std::string_view bytes);

// Meta versions 1 and 2.
Program ReadFlatProgram(std::string_view bytes);
NamedTensors ReadFlatWeights(std::string_view bytes);  // version 1 has one buffer for all,
void ReadFlatWeight(std::string_view bytes, NamedTensors& weights);  // and version 2 one for each

std::string WriteFlatProgram(const Program& program);
std::string WriteFlatWeight(const std::string& name, const DenseTensor& tensor);

}  // namespace scull::nb
