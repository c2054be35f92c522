#include "framework/formats/tensor_record.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "framework/formats/file_kind.h"
#include "proto/scull_program.pb.h"

namespace scull {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(size_t) == sizeof(uint64_t),
              "Paddle's files are read as a 64-bit little-endian machine lays out numbers");

using TensorDesc = scull_wire::VarType::TensorDesc;

template <typename... Args>
[[noreturn]] void FailAsDamaged(const Args&... reason) {
  Fail(StatusCode::kDataLoss, "is damaged: ", reason..., kGetItAgain);
}

[[noreturn]] void FailAsCut(const std::string& what, uint64_t needed, uint64_t present) {
  Fail(StatusCode::kDataLoss, "is cut short: ", needed, " bytes are needed for its ", what, " and ",
       present, " are present", kGetItAgain);
}

template <typename T>
T ReadNumber(ByteReader& reader) {
  T value;
  const uint64_t got = reader.ReadSome(&value, sizeof(T));
  if (got < sizeof(T)) FailAsCut("header's next field", sizeof(T), got);
  return value;
}

void ReadVersion(ByteReader& reader) {
  const auto version = ReadNumber<uint32_t>(reader);
  if (version != 0) FailAsDamaged("its version is ", version, ", and Paddle writes only 0");
}

template <typename T>
std::vector<T> ReadList(ByteReader& reader, uint64_t count, const char* what) {
  if (count > UINT64_MAX / sizeof(T)) FailAsDamaged("it claims ", count, " ", what);
  const std::string bytes = ReadRecordBytes(reader, count * sizeof(T), what);
  std::vector<T> list(count);
  if (count > 0) std::memcpy(list.data(), bytes.data(), bytes.size());
  return list;
}

LoD ReadLoD(ByteReader& reader) {
  LoD lod;
  for (auto levels = ReadNumber<uint64_t>(reader); levels > 0; --levels) {
    const auto bytes = ReadNumber<uint64_t>(reader);
    if (bytes == 0 || bytes % sizeof(size_t) != 0)
      FailAsDamaged("a LoD level has ", bytes, " bytes");
    lod.push_back(ReadList<size_t>(reader, bytes / sizeof(size_t), "LoD offsets"));
  }
  return lod;
}

DenseTensor ReadDescription(ByteReader& reader, LoD lod) {
  constexpr int32_t kLongestDescription = 1 << 12;
  ReadVersion(reader);
  const auto length = ReadNumber<int32_t>(reader);
  if (length < 0 || length > kLongestDescription) {
    FailAsDamaged("its description claims ", length, " bytes");
  }
  TensorDesc desc;
  if (!desc.ParseFromString(ReadRecordBytes(reader, length, "description"))) {
    FailAsDamaged("its description is not a TensorDesc");
  }
  const auto dtype = static_cast<DataType>(desc.data_type());
  if (!desc.has_data_type() || SizeOf(dtype) == 0) FailAsDamaged("its element type is unknown");
  const std::span<const int64_t> dims(desc.dims().data(), desc.dims_size());
  if (std::ranges::any_of(dims, [](int64_t size) { return size < 0; })) {
    FailAsDamaged("its shape is ", dims);
  }
  try {
    DenseTensor tensor(dtype, DDim(dims));
    tensor.set_lod(std::move(lod));
    CheckLoD(tensor);
    return tensor;
  } catch (const Error& error) {
    FailAsDamaged(error.what());
  }
}

template <typename T>
void AppendBytes(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

void AppendDescription(std::string& bytes, const DDim& dims, DataType dtype) {
  TensorDesc desc;
  desc.set_data_type(static_cast<scull_wire::VarType::Type>(dtype));
  desc.mutable_dims()->Add(dims.begin(), dims.end());
  const std::string serialized = desc.SerializeAsString();
  AppendBytes<uint32_t>(bytes, 0);
  AppendBytes(bytes, static_cast<int32_t>(serialized.size()));
  bytes += serialized;
}

}  // namespace

std::string ReadRecordBytes(ByteReader& reader, uint64_t count, const char* what) {
  constexpr uint64_t kStep = 1 << 20;
  if (count > reader.remaining()) FailAsCut(what, count, reader.remaining());
  std::string bytes;
  while (bytes.size() < count) {
    const uint64_t have = bytes.size();
    const uint64_t step = std::min(count - have, kStep);
    bytes.resize(have + step);
    const uint64_t got = reader.ReadSome(bytes.data() + have, step);
    if (got < step) FailAsCut(what, count, have + got);
  }
  return bytes;
}

StoredTensor ReadRecordHeader(ByteReader& reader, RecordKind kind) {
  StoredTensor stored;
  LoD lod;
  ReadVersion(reader);
  if (kind == RecordKind::kDense) {
    lod = ReadLoD(reader);
  } else {
    stored.table.emplace();
    stored.table->set_rows(ReadList<int64_t>(reader, ReadNumber<uint64_t>(reader), "row numbers"));
    stored.table->set_height(ReadNumber<int64_t>(reader));
  }
  stored.tensor = ReadDescription(reader, std::move(lod));
  if (stored.tensor.bytes() > reader.remaining()) {
    FailAsCut(StrCat(stored.tensor, " elements"), stored.tensor.bytes(), reader.remaining());
  }
  return stored;
}

void SliceStoredTensor(StoredTensor& stored, int64_t seek, std::span<const int64_t> shape) {
  DenseTensor slice(stored.tensor.dtype(), DDim(shape));
  SCULL_ENFORCE(seek >= 0 && slice.numel() >= 0, "has no slice with seek ", seek, " and shape ",
                shape);
  if (seek > stored.tensor.numel() - slice.numel()) {
    Fail(StatusCode::kOutOfRange, "has no such slice: ", slice.numel(), " elements from element ",
         seek, " overrun the ", stored.tensor.numel(), " of ", stored.tensor);
  }
  stored.offset += seek * SizeOf(slice.dtype());
  stored.tensor = std::move(slice);
}

std::string RecordHeader(const DenseTensor& tensor, DataType dtype) {
  CheckLoD(tensor);
  std::string bytes;
  AppendBytes<uint32_t>(bytes, 0);
  AppendBytes<uint64_t>(bytes, tensor.lod().size());
  for (const std::vector<size_t>& level : tensor.lod()) {
    AppendBytes<uint64_t>(bytes, level.size() * sizeof(size_t));
    for (const size_t offset : level) AppendBytes(bytes, offset);
  }
  AppendDescription(bytes, tensor.dims(), dtype);
  return bytes;
}

std::string RecordHeader(const SelectedRows& table) {
  std::string bytes;
  AppendBytes<uint32_t>(bytes, 0);
  AppendBytes<uint64_t>(bytes, table.rows().size());
  for (const int64_t row : table.rows()) AppendBytes(bytes, row);
  AppendBytes(bytes, table.height());
  AppendDescription(bytes, table.value().dims(), table.value().dtype());
  return bytes;
}

void NormalizeBools(void* elements, size_t count) {
  for (uint8_t& byte : std::span(static_cast<uint8_t*>(elements), count)) byte = byte != 0;
}

}  // namespace scull
