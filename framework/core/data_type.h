#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "framework/core/error.h"
#include "framework/core/half.h"

namespace scull {

// Element types, numbered as in Paddle's files and `dtype` attributes.
enum class DataType : int8_t {
  kUndefined = -1,
  kBool = 0,
  kInt16 = 1,
  kInt32 = 2,
  kInt64 = 3,
  kFloat16 = 4,
  kFloat32 = 5,
  kFloat64 = 6,
  kSizeT = 19,
  kUInt8 = 20,
  kInt8 = 21,
  kBFloat16 = 22,
  kComplex64 = 23,
  kComplex128 = 24,
  kFloat8E4M3FN = 32,
  kFloat8E5M2 = 33,
  kUInt32 = 37,
  kUInt64 = 38,
};

// Bytes an element, or 0 for a number that is no element type.
constexpr size_t SizeOf(DataType dtype) {
  using enum DataType;
  switch (dtype) {
    case kBool:
    case kUInt8:
    case kInt8:
    case kFloat8E4M3FN:
    case kFloat8E5M2:
      return 1;
    case kInt16:
    case kFloat16:
    case kBFloat16:
      return 2;
    case kInt32:
    case kUInt32:
    case kFloat32:
      return 4;
    case kInt64:
    case kUInt64:
    case kSizeT:
    case kFloat64:
    case kComplex64:
      return 8;
    case kComplex128:
      return 16;
    default:
      return 0;
  }
}

SCULL_API std::span<const DataType> AllDataTypes();
SCULL_API bool IsFloatingPoint(DataType dtype);
SCULL_API std::string ToString(DataType dtype);  // NumPy's name, such as "float32"
SCULL_API DataType DataTypeFromName(std::string_view name);
SCULL_API DataType DataTypeFromNumber(int64_t number);  // -1 is kUndefined

// Stands for every element type of its size, in kernels that only move elements.
template <typename Word>
struct Bits {
  Word word;
};

template <typename T>
inline constexpr DataType kDataTypeOf = DataType::kUndefined;
template <>
inline constexpr DataType kDataTypeOf<bool> = DataType::kBool;
template <>
inline constexpr DataType kDataTypeOf<int8_t> = DataType::kInt8;
template <>
inline constexpr DataType kDataTypeOf<uint8_t> = DataType::kUInt8;
template <>
inline constexpr DataType kDataTypeOf<int16_t> = DataType::kInt16;
template <>
inline constexpr DataType kDataTypeOf<int32_t> = DataType::kInt32;
template <>
inline constexpr DataType kDataTypeOf<uint32_t> = DataType::kUInt32;
template <>
inline constexpr DataType kDataTypeOf<int64_t> = DataType::kInt64;
template <>
inline constexpr DataType kDataTypeOf<uint64_t> = DataType::kUInt64;
template <>
inline constexpr DataType kDataTypeOf<float16> = DataType::kFloat16;
template <>
inline constexpr DataType kDataTypeOf<bfloat16> = DataType::kBFloat16;
template <>
inline constexpr DataType kDataTypeOf<float> = DataType::kFloat32;
template <>
inline constexpr DataType kDataTypeOf<double> = DataType::kFloat64;

template <typename T>
inline constexpr bool kIsBits = false;
template <typename Word>
inline constexpr bool kIsBits<Bits<Word>> = true;

namespace detail {

// Whether elements of `dtype` may be read as T.
template <typename T>
constexpr bool Represents(DataType dtype) {
  static_assert(kIsBits<T> || kDataTypeOf<T> != DataType::kUndefined, "not an element type");
  return kIsBits<T> ? SizeOf(dtype) == sizeof(T) : dtype == kDataTypeOf<T>;
}

}  // namespace detail

// static_cast, but defined for every value: a real that fits no int64 becomes its lowest value,
// as on x86, and integers then wrap.
template <typename To, typename From>
constexpr To ConvertElement(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_class_v<From>) {
    return ConvertElement<To>(static_cast<float>(value));
  } else if constexpr (std::is_class_v<To>) {
    return To(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != 0;
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    const bool fits = value >= From(-0x1p63) && value < From(0x1p63);
    return static_cast<To>(fits ? static_cast<int64_t>(value)
                                : std::numeric_limits<int64_t>::min());
  } else {
    return static_cast<To>(value);
  }
}

// Calls `visit(T())` with the C++ type of a real or integer dtype.
template <typename Visitor>
decltype(auto) VisitDataType(DataType dtype, const Visitor& visit) {
  using enum DataType;
  switch (dtype) {
    case kBool:
      return visit(bool());
    case kInt8:
      return visit(int8_t());
    case kUInt8:
      return visit(uint8_t());
    case kInt16:
      return visit(int16_t());
    case kInt32:
      return visit(int32_t());
    case kUInt32:
      return visit(uint32_t());
    case kInt64:
      return visit(int64_t());
    case kUInt64:
    case kSizeT:
      return visit(uint64_t());
    case kFloat16:
      return visit(float16());
    case kBFloat16:
      return visit(bfloat16());
    case kFloat32:
      return visit(float());
    case kFloat64:
      return visit(double());
    default:
      Fail(StatusCode::kUnimplemented, "cannot compute with ", dtype, " elements");
  }
}

}  // namespace scull
