#include "framework/formats/safetensors.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <simdjson.h>

#include <algorithm>
#include <set>

#include "framework/formats/file_kind.h"
#include "framework/os/fork.h"

namespace scull {
namespace {

struct TypeName {
  DataType dtype;
  std::string_view name;
};

constexpr TypeName kTypeNames[] = {
    {DataType::kFloat32, "F32"},
    {DataType::kFloat16, "F16"},
    {DataType::kBFloat16, "BF16"},
    {DataType::kFloat64, "F64"},
    {DataType::kInt8, "I8"},
    {DataType::kInt16, "I16"},
    {DataType::kInt32, "I32"},
    {DataType::kInt64, "I64"},
    {DataType::kUInt8, "U8"},
    {DataType::kUInt32, "U32"},
    {DataType::kUInt64, "U64"},
    {DataType::kBool, "BOOL"},
    {DataType::kComplex64, "C64"},
    {DataType::kFloat8E4M3FN, "F8_E4M3"},
    {DataType::kFloat8E5M2, "F8_E5M2"},
};

constexpr uint64_t kLengthBytes = sizeof(uint64_t);
constexpr uint64_t kLongestHeader = 100'000'000;  // the format's own limit
constexpr std::string_view kMetadata = "__metadata__";

std::vector<int64_t> ReadSizes(simdjson::dom::element entry, const char* key) {
  simdjson::dom::array array;
  SCULL_ENFORCE(!entry[key].get(array), "it has no list '", key, "'");
  std::vector<int64_t> sizes;
  for (const simdjson::dom::element item : array) {
    int64_t size = 0;
    SCULL_ENFORCE(!item.get(size) && size >= 0, "its '", key, "' holds something that is no size");
    sizes.push_back(size);
  }
  return sizes;
}

// Its offset counts from the start of the data.
StoredTensor ReadEntry(simdjson::dom::element entry) {
  std::string_view type;
  SCULL_ENFORCE(!entry["dtype"].get(type), "it has no dtype");
  const auto* known = std::ranges::find(kTypeNames, type, &TypeName::name);
  SCULL_ENFORCE(known != std::end(kTypeNames), "Paddle has no element type ", type);
  DenseTensor tensor(known->dtype, DDim(ReadSizes(entry, "shape")));
  const std::vector<int64_t> range = ReadSizes(entry, "data_offsets");
  SCULL_ENFORCE(range.size() == 2 && range[1] - range[0] == static_cast<int64_t>(tensor.bytes()),
                "it is ", tensor, ", of ", tensor.bytes(), " bytes, but its data_offsets are ",
                std::span<const int64_t>(range));
  return {std::move(tensor), static_cast<uint64_t>(range[0])};
}

void EnforceExactCover(const ByteSource& source, const std::map<std::string, StoredTensor>& index,
                       uint64_t start) {
  std::vector<std::tuple<uint64_t, uint64_t, const std::string*>> ranges;
  for (const auto& [name, stored] : index) {
    ranges.emplace_back(stored.offset, stored.tensor.bytes(), &name);
  }
  std::ranges::sort(ranges);
  uint64_t position = start;
  for (const auto& [offset, bytes, name] : ranges) {
    if (offset != position) {
      Fail(StatusCode::kDataLoss, source.name(), " is damaged: tensor '", *name,
           "' overlaps the one before it or leaves a gap", kGetItAgain);
    }
    if (bytes > source.size() - position) {
      Fail(StatusCode::kDataLoss, source.name(), ": tensor '", *name, "' is cut short: ", bytes,
           " bytes are needed for its elements and ", source.size() - position, " are present",
           kGetItAgain);
    }
    position += bytes;
  }
  if (position != source.size()) {
    Fail(StatusCode::kDataLoss, source.name(), " is damaged: its tensors end at byte ", position,
         " of ", source.size(), kGetItAgain);
  }
}

std::string JsonString(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || static_cast<uint8_t>(c) < ' ') {
      absl::StrAppendFormat(&json, "\\u%04x", static_cast<int>(c));
    } else {
      json += c;
    }
  }
  return json + '"';
}

}  // namespace

std::map<std::string, StoredTensor> ReadSafetensorsIndex(const ByteSource& source) {
  uint64_t length = 0;
  source.Read(0, &length, kLengthBytes);
  if (length > source.size() - kLengthBytes) {
    Fail(StatusCode::kDataLoss, source.name(), " is cut short: ", length,
         " bytes are needed for its safetensors header and ", source.size() - kLengthBytes,
         " are present", kGetItAgain);
  }
  SCULL_ENFORCE_LE(length, kLongestHeader, source.name(), " is damaged: bytes in its header");
  std::string json(length + simdjson::SIMDJSON_PADDING, ' ');
  source.Read(kLengthBytes, json.data(), length);

  const ForkDelay delay;  // simdjson sets itself up on first use, under a lock
  simdjson::dom::parser parser;
  simdjson::dom::object entries;
  if (const auto error = parser.parse(json.data(), length, false).get(entries)) {
    Fail(StatusCode::kDataLoss, source.name(),
         " is damaged: its header is not a JSON object: ", simdjson::error_message(error));
  }
  std::map<std::string, StoredTensor> index;
  for (const auto [name, entry] : entries) {
    if (name == kMetadata) continue;
    try {
      StoredTensor stored = ReadEntry(entry);
      stored.offset += kLengthBytes + length;
      SCULL_ENFORCE(index.emplace(name, std::move(stored)).second, "it is listed twice");
    } catch (...) {
      RethrowWithContext(StrCat(source.name(), ": cannot read tensor '", name, "': "));
    }
  }
  EnforceExactCover(source, index, kLengthBytes + length);
  return index;
}

std::string SafetensorsHeader(std::span<SafetensorsEntry> entries) {
  std::ranges::stable_sort(entries, std::greater(),
                           [](const SafetensorsEntry& entry) { return SizeOf(entry.dtype); });
  const ForkDelay delay;  // simdjson sets itself up on first use, under a lock
  std::string json = "{";
  std::set<std::string_view> names = {kMetadata};
  uint64_t offset = 0;
  for (const auto& [name, tensor, dtype] : entries) {
    const auto* known = std::ranges::find(kTypeNames, dtype, &TypeName::dtype);
    SCULL_ENFORCE(known != std::end(kTypeNames), "safetensors cannot hold '", name, "', of type ",
                  dtype);
    SCULL_ENFORCE(tensor.lod().empty(), "safetensors cannot hold the LoD of '", name, "'");
    SCULL_ENFORCE(simdjson::validate_utf8(name.data(), name.size()) && names.insert(name).second,
                  "safetensors needs distinct UTF-8 names, which '", name, "' is not");
    const uint64_t end = offset + tensor.numel() * SizeOf(dtype);
    json += StrCat(json.size() > 1 ? "," : "", JsonString(name), R"(:{"dtype":")", known->name,
                   R"(","shape":[)", absl::StrJoin(tensor.dims(), ","), R"(],"data_offsets":[)",
                   offset, ",", end, "]}");
    offset = end;
  }
  json += '}';
  constexpr size_t kAlignment = 64;
  json.append(-(kLengthBytes + json.size()) % kAlignment, ' ');
  const uint64_t length = json.size();
  return std::string(reinterpret_cast<const char*>(&length), kLengthBytes) + json;
}

}  // namespace scull
