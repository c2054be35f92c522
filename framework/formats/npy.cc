#include "framework/formats/npy.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

#include "framework/core/complex_types.h"
#include "framework/formats/atomic_file.h"
#include "framework/formats/tensor_record.h"

namespace scull {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

struct TypeCode {
  DataType dtype;
  std::string_view code;
};

constexpr TypeCode kTypeCodes[] = {
    {DataType::kFloat32, "f4"},   {DataType::kFloat64, "f8"},     {DataType::kFloat16, "f2"},
    {DataType::kInt8, "i1"},      {DataType::kInt16, "i2"},       {DataType::kInt32, "i4"},
    {DataType::kInt64, "i8"},     {DataType::kUInt8, "u1"},       {DataType::kUInt32, "u4"},
    {DataType::kUInt64, "u8"},    {DataType::kSizeT, "u8"},       {DataType::kBool, "b1"},
    {DataType::kComplex64, "c8"}, {DataType::kComplex128, "c16"},
};

struct Header {
  std::optional<std::string_view> descr;
  std::optional<bool> fortran_order;
  std::optional<DDim> shape;
};

// Reads the Python dict that describes the array.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : text_(text) {}

  Header Parse() {
    Header header;
    Expect("{");
    while (!Accept("}")) {
      const std::string_view key = String();
      Expect(":");
      if (key == "descr") {
        SCULL_ENFORCE(!Accept("["), "it holds a structured array; save one plain array");
        header.descr = String();
      } else if (key == "fortran_order") {
        header.fortran_order = Accept("True");
        if (!*header.fortran_order) Expect("False");
      } else {
        SCULL_ENFORCE(key == "shape", "its header has the unknown key '", key, "'");
        header.shape = Shape();
      }
      Accept(",");
    }
    SCULL_ENFORCE(header.descr && header.fortran_order.has_value() && header.shape,
                  "its header lacks descr, fortran_order or shape");
    return header;
  }

 private:
  bool Accept(std::string_view token) {
    while (!text_.empty() && absl::ascii_isspace(text_[0])) text_.remove_prefix(1);
    if (!text_.starts_with(token)) return false;
    text_.remove_prefix(token.size());
    return true;
  }

  void Expect(std::string_view token) {
    SCULL_ENFORCE(Accept(token), "its header is damaged: expected ", token);
  }

  std::string_view String() {
    const std::string_view quote = Accept("\"") ? "\"" : (Expect("'"), "'");
    const std::string_view value = text_.substr(0, text_.find(quote));
    text_.remove_prefix(value.size());
    Expect(quote);
    return value;
  }

  DDim Shape() {
    DDim dims;
    Expect("(");
    while (!Accept(")")) {
      int64_t size = -1;
      const char* end = std::from_chars(text_.data(), text_.data() + text_.size(), size).ptr;
      SCULL_ENFORCE(size >= 0, "its header is damaged: expected a size");
      text_.remove_prefix(end - text_.data());
      dims.push_back(size);
      Accept("L");  // as Python 2 wrote numbers
      Accept(",");
    }
    return dims;
  }

  std::string_view text_;
};

// The header's text, and where the elements start.
std::pair<std::string, uint64_t> ReadHeaderText(const ByteSource& source) {
  const std::string lead = source.ReadPrefix(kMagic.size() + 6);
  SCULL_ENFORCE(!lead.empty(), "it is empty");
  SCULL_ENFORCE(!lead.starts_with("PK"), "it is an archive (.npz); save one array with numpy.save");
  SCULL_ENFORCE(lead.starts_with(kMagic), "it is not a .npy file; write one with numpy.save");
  SCULL_ENFORCE(lead.size() == kMagic.size() + 6, "it is cut short in its header");
  const int version = lead[kMagic.size()];
  SCULL_ENFORCE(version >= 1 && version <= 3, "its format version is ", version, ", not 1, 2 or 3");
  const size_t length_bytes = version == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, &lead[kMagic.size() + 2], length_bytes);
  const uint64_t start = kMagic.size() + 2 + length_bytes;
  SCULL_ENFORCE(length <= source.size() - start, "it is cut short in its header");
  std::string text(length, '\0');
  source.Read(start, text.data(), length);
  return {std::move(text), start + length};
}

void SwapBytes(char* data, size_t bytes, DataType dtype) {
  const size_t width = SizeOf(PartTypeOf(dtype));
  for (char* number = data; number < data + bytes; number += width) {
    std::reverse(number, number + width);
  }
}

DenseTensor FromColumnMajor(const DenseTensor& stored) {
  const DDim& dims = stored.dims();
  DenseTensor result(stored.dtype(), dims);
  auto* target = static_cast<char*>(result.mutable_data(CPUPlace(), stored.dtype()));
  const auto* source = static_cast<const char*>(stored.raw_data());
  const size_t width = SizeOf(stored.dtype());
  const DDim strides = dims.Strides();
  DDim index = DDim::Filled(dims.size(), 0);
  int64_t position = 0;
  for (int64_t i = 0; i < stored.numel(); ++i) {
    std::memcpy(target + position * width, source + i * width, width);
    for (int axis = 0; axis < dims.size(); ++axis) {
      position += strides[axis];
      if (++index[axis] < dims[axis]) break;
      position -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return result;
}

DenseTensor ReadNpyArray(const ByteSource& source) try {
  const auto [text, start] = ReadHeaderText(source);
  const Header header = HeaderParser(text).Parse();
  std::string_view code = *header.descr;
  const bool is_big_endian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  const auto* type = std::ranges::find(kTypeCodes, code, &TypeCode::code);
  SCULL_ENFORCE(type != std::end(kTypeCodes), "Paddle has no element type '", *header.descr,
                "'; convert the array with astype");

  DenseTensor tensor(type->dtype, *header.shape);
  const uint64_t present = source.size() - start;
  SCULL_ENFORCE(tensor.bytes() == present,
                tensor.bytes() > present ? "it is cut short: " : "it holds more than one array: ",
                tensor, " needs ", tensor.bytes(), " bytes and ", present, " are present");
  auto* data = static_cast<char*>(tensor.mutable_data(CPUPlace(), type->dtype));
  source.Read(start, data, tensor.bytes());
  if (is_big_endian) SwapBytes(data, tensor.bytes(), type->dtype);
  if (type->dtype == DataType::kBool) NormalizeBools(data, tensor.bytes());
  return *header.fortran_order && tensor.rank() > 1 ? FromColumnMajor(tensor) : tensor;
} catch (...) {
  RethrowWithContext(StrCat("cannot read ", source.name(), ": "));
}

}  // namespace

DenseTensor ReadNpy(const std::string& path) { return ReadNpyArray(ByteSource::File(path)); }

DenseTensor ParseNpy(std::string_view bytes) { return ReadNpyArray(ByteSource::Memory(bytes)); }

void WriteNpy(const std::string& path, const DenseTensor& tensor) {
  const bool widen = tensor.dtype() == DataType::kBFloat16;
  const DenseTensor host = TransDataType(tensor, widen ? DataType::kFloat32 : tensor.dtype());
  const auto* data = static_cast<const char*>(host.raw_data());
  const auto* type = std::ranges::find(kTypeCodes, host.dtype(), &TypeCode::dtype);
  SCULL_ENFORCE(type != std::end(kTypeCodes), "cannot write '", path, "': NumPy has no ",
                host.dtype());

  std::string shape;
  for (const int64_t size : host.dims()) shape += StrCat(shape.empty() ? "" : ", ", size);
  std::string text =
      StrCat("{'descr': '", SizeOf(host.dtype()) == 1 ? '|' : '<', type->code,
             "', 'fortran_order': False, 'shape': (", shape, host.rank() == 1 ? "," : "", "), }");
  constexpr size_t kAlignment = 64;
  text.append(-(kMagic.size() + 4 + text.size() + 1) % kAlignment, ' ') += '\n';

  AtomicFile file(path);
  file.Write(StrCat(kMagic, '\1', '\0', static_cast<char>(text.size() % 256),
                    static_cast<char>(text.size() / 256), text));
  file.Write({data, host.bytes()});
  file.Commit();
}

}  // namespace scull
