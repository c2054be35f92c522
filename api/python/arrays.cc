#include "api/python/arrays.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

namespace scull::python {
namespace {

using Code = nb::dlpack::dtype_code;

constexpr std::pair<DataType, Code> kCodes[] = {
    {DataType::kFloat32, Code::Float},     {DataType::kFloat64, Code::Float},
    {DataType::kFloat16, Code::Float},     {DataType::kInt8, Code::Int},
    {DataType::kInt16, Code::Int},         {DataType::kInt32, Code::Int},
    {DataType::kInt64, Code::Int},         {DataType::kUInt8, Code::UInt},
    {DataType::kUInt32, Code::UInt},       {DataType::kUInt64, Code::UInt},
    {DataType::kSizeT, Code::UInt},        {DataType::kBool, Code::Bool},
    {DataType::kComplex64, Code::Complex}, {DataType::kComplex128, Code::Complex},
    {DataType::kBFloat16, Code::Bfloat}};

nb::dlpack::dtype CodeOf(const std::pair<DataType, Code>& entry) {
  return {static_cast<uint8_t>(entry.second), static_cast<uint8_t>(8 * SizeOf(entry.first)), 1};
}

Scalar ToScalar(nb::handle value) {
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
  if (nb::hasattr(value, "__index__")) return nb::cast<int64_t>(value);
  return nb::cast<double>(value);
}

Attribute ToAttribute(nb::handle value) {
  if (nb::isinstance<nb::str>(value)) return nb::cast<std::string>(value);
  const bool is_list = nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value);
  if (is_list && nb::len(value) > 0 && nb::isinstance<nb::str>(value[0])) {
    return nb::cast<std::vector<std::string>>(value);
  }
  std::vector<Scalar> numbers;
  for (const nb::handle item : is_list ? nb::borrow(value) : nb::make_tuple(value))
    numbers.push_back(ToScalar(item));
  const auto all_are = [&](Scalar::Kind most) {
    return std::ranges::all_of(numbers, [&](const Scalar& number) { return number.kind <= most; });
  };
  if (!numbers.empty() && all_are(Scalar::Kind::kBool))
    return {is_list ? AttrType::kBools : AttrType::kBool, numbers};
  if (all_are(Scalar::Kind::kInteger))
    return {is_list ? AttrType::kLongs : AttrType::kLong, numbers};
  return {is_list ? AttrType::kDoubles : AttrType::kDouble, numbers};
}

}  // namespace

DataType FromDlpack(nb::dlpack::dtype dtype) {
  const auto* entry = std::ranges::find(kCodes, dtype, CodeOf);
  SCULL_ENFORCE(entry != std::end(kCodes), "Scull has no such element type");
  return entry->first;
}

nb::dlpack::dtype ToDlpack(DataType dtype) {
  const auto* entry = std::ranges::find(kCodes, dtype, &std::pair<DataType, Code>::first);
  SCULL_ENFORCE(entry != std::end(kCodes), "DLPack has no type for ", dtype);
  return CodeOf(*entry);
}

DenseTensor Borrow(const Array& array) {
  DenseTensor tensor(FromDlpack(array.dtype()), DDim(std::span(array.shape_ptr(), array.ndim())));
  tensor.ResetBuffer(
      std::make_shared<Buffer>(Buffer{const_cast<void*>(array.data()), tensor.bytes()}));
  return tensor;
}

DenseTensor CopyOf(const Array& array) { return CopyTo(Borrow(array), CPUPlace()); }

DenseTensor Detach(const DenseTensor& tensor) {
  const bool numpy_has_it =
      tensor.dtype() != DataType::kBFloat16 &&
      std::ranges::count(kCodes, tensor.dtype(), &std::pair<DataType, Code>::first) > 0;
  return numpy_has_it ? CopyTo(tensor, CPUPlace()) : TransDataType(tensor, DataType::kFloat32);
}

nb::object ToNumpy(DenseTensor detached) {
  const std::vector<size_t> shape(detached.dims().begin(), detached.dims().end());
  const nb::dlpack::dtype dtype = ToDlpack(detached.dtype());
  void* data = detached.mutable_data(CPUPlace(), detached.dtype());
  const nb::capsule owner(new DenseTensor(std::move(detached)),
                          [](void* tensor) noexcept { delete static_cast<DenseTensor*>(tensor); });
  return nb::cast(nb::ndarray<nb::numpy>(data, shape.size(), shape.data(), owner, nullptr, dtype));
}

AttributeMap ToAttributes(const nb::dict& values) {
  AttributeMap attrs;
  for (const auto [key, value] : values) {
    const auto name = nb::cast<std::string>(key);
    try {
      attrs[name] = ToAttribute(value);
    } catch (const nb::cast_error&) {
      Fail(StatusCode::kInvalidArgument, "attribute '", name,
           "' must be a bool, a 64-bit int, a float or a str, or a list of these");
    }
  }
  return attrs;
}

nb::object ToPython(const Attribute& attribute) {
  nb::list items;
  for (const std::string& text : attribute.strings()) items.append(text);
  for (const Scalar& number :
       attribute.strings().empty() ? attribute.numbers() : std::vector<Scalar>()) {
    items.append(number.kind == Scalar::Kind::kBool      ? nb::cast(number.integer != 0)
                 : number.kind == Scalar::Kind::kInteger ? nb::cast(number.integer)
                                                         : nb::cast(number.real));
  }
  return IsList(attribute.type()) ? nb::object(items) : nb::object(items[0]);
}

}  // namespace scull::python
