#pragma once

// Paddle's tensor record: a header, then the elements. docs/formats.md has the bytes.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "framework/core/tensor.h"
#include "framework/formats/byte_source.h"

namespace scull {

// A tensor that is still in its file.
struct StoredTensor {
  DenseTensor tensor;                      // shape, dtype and LoD, with no data
  uint64_t offset = 0;                     // of its first element
  std::optional<SelectedRows> table = {};  // rows and height, if it is the value of one
};

// Nothing in a record tells which it is: the variable that receives it decides.
enum class RecordKind { kDense, kSelectedRows };

// Reads up to the elements, and checks that they can all be there. Leaves `offset` to the caller.
// Errors read as the rest of a sentence that starts with the tensor's name.
StoredTensor ReadRecordHeader(ByteReader& reader, RecordKind kind);

// Reads `count` bytes, claiming memory only as fast as they arrive. Errors are as above.
std::string ReadRecordBytes(ByteReader& reader, uint64_t count, const char* what);

// Narrows a tensor to the elements from `seek` on that fill `shape`. Errors are as above.
SCULL_API void SliceStoredTensor(StoredTensor& stored, int64_t seek,
                                 std::span<const int64_t> shape);

// `dtype` is the type in which the elements will be written.
std::string RecordHeader(const DenseTensor& tensor, DataType dtype);
std::string RecordHeader(const SelectedRows& table);

// A bool in a file may be any byte, and one in memory must be 0 or 1.
void NormalizeBools(void* elements, size_t count);

}  // namespace scull
