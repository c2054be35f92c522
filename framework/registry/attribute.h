#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "framework/core/data_type.h"

namespace scull {

// Numbered as in Paddle's files. kUnknown is a value that a file holds and we cannot read: it is
// an error only if an op declares that attribute.
enum class AttrType {
  kUnknown = -1,
  kInt,
  kFloat,
  kString,
  kInts,
  kFloats,
  kStrings,
  kBool,
  kBools,
  kBlock,
  kLong,
  kBlocks,
  kLongs,
  kDoubles,
  kVar,
  kVars,
  kDouble,
  kScalar,
  kScalars,
};

SCULL_API std::string ToString(AttrType type);
SCULL_API bool IsList(AttrType type);

// A number that remembers its kind, so that a large integer survives where a real may also stand.
struct Scalar {
  enum class Kind { kBool = 1, kInteger, kReal, kComplex };

  constexpr Scalar() = default;
  template <typename T>
    requires std::is_arithmetic_v<T>
  constexpr Scalar(T value)
      : kind(std::is_same_v<T, bool> ? Kind::kBool
             : std::is_integral_v<T> ? Kind::kInteger
                                     : Kind::kReal),
        integer(ConvertElement<int64_t>(value)),
        real(static_cast<double>(value)) {}

  template <typename T>
  constexpr T To() const {
    return kind <= Kind::kInteger ? ConvertElement<T>(integer) : ConvertElement<T>(real);
  }
  friend bool operator==(const Scalar&, const Scalar&) = default;

  Kind kind = Kind::kInteger;
  int64_t integer = 0;
  double real = 0;
  double imaginary = 0;
};

struct BlockIndex {
  int index;
};

// How a declaration spells a list, and how a kernel receives one, whatever its width in the file.
using IntList = std::vector<int>;
using LongList = std::vector<int64_t>;
using FloatList = std::vector<float>;
using Ints = std::span<const int64_t>;
using Reals = std::span<const double>;

template <typename T>
inline constexpr AttrType kAttrTypeOf = AttrType::kUnknown;
template <>
inline constexpr AttrType kAttrTypeOf<bool> = AttrType::kBool;
template <>
inline constexpr AttrType kAttrTypeOf<int> = AttrType::kInt;
template <>
inline constexpr AttrType kAttrTypeOf<int64_t> = AttrType::kLong;
template <>
inline constexpr AttrType kAttrTypeOf<float> = AttrType::kFloat;
template <>
inline constexpr AttrType kAttrTypeOf<double> = AttrType::kDouble;
template <>
inline constexpr AttrType kAttrTypeOf<Scalar> = AttrType::kScalar;
template <>
inline constexpr AttrType kAttrTypeOf<DataType> = AttrType::kInt;
template <>
inline constexpr AttrType kAttrTypeOf<BlockIndex> = AttrType::kBlock;
template <>
inline constexpr AttrType kAttrTypeOf<std::string> = AttrType::kString;
template <>
inline constexpr AttrType kAttrTypeOf<std::string_view> = AttrType::kString;
template <>
inline constexpr AttrType kAttrTypeOf<std::vector<bool>> = AttrType::kBools;
template <>
inline constexpr AttrType kAttrTypeOf<IntList> = AttrType::kInts;
template <>
inline constexpr AttrType kAttrTypeOf<LongList> = AttrType::kLongs;
template <>
inline constexpr AttrType kAttrTypeOf<Ints> = AttrType::kLongs;
template <>
inline constexpr AttrType kAttrTypeOf<FloatList> = AttrType::kFloats;
template <>
inline constexpr AttrType kAttrTypeOf<std::vector<double>> = AttrType::kDoubles;
template <>
inline constexpr AttrType kAttrTypeOf<Reals> = AttrType::kDoubles;
template <>
inline constexpr AttrType kAttrTypeOf<std::vector<Scalar>> = AttrType::kScalars;
template <>
inline constexpr AttrType kAttrTypeOf<std::vector<std::string>> = AttrType::kStrings;

// The value of one attribute. Inside, everything is a list at full width: a single value is a list
// of one, and the type says how a file spells it.
class SCULL_API Attribute {
 public:
  Attribute();
  Attribute(bool value);
  Attribute(int value);
  Attribute(int64_t value);
  Attribute(float value);
  Attribute(double value);
  Attribute(Scalar value);
  Attribute(DataType value);
  Attribute(BlockIndex value);
  Attribute(const char* value);
  Attribute(std::string value);
  Attribute(std::initializer_list<int> values);
  Attribute(const std::vector<bool>& values);
  Attribute(const IntList& values);
  Attribute(const LongList& values);
  Attribute(const FloatList& values);
  Attribute(const std::vector<double>& values);
  Attribute(const std::vector<Scalar>& values);
  Attribute(std::vector<std::string> values);
  // Numbers become the type's kind without any check; `ConvertTo` is the careful way.
  Attribute(AttrType type, std::span<const Scalar> values);
  Attribute(AttrType type, std::vector<std::string> values);

  Attribute(const Attribute&);
  Attribute(Attribute&&) noexcept;
  Attribute& operator=(const Attribute&);
  Attribute& operator=(Attribute&&) noexcept;
  ~Attribute();

  AttrType type() const { return type_; }

  // The value as any type of the table above, converted as by ConvertTo. A std::string_view, Ints
  // or Reals points into this attribute; Ints needs integers and Reals needs reals.
  template <typename T>
  T As() const;

  // Exporters disagree on number widths, on bool or int, and on a value or a list of one, so all of
  // these convert. Throws if the value would change by more than a real's rounding.
  Attribute ConvertTo(AttrType type) const;

  std::vector<Scalar> numbers() const;  // throws if it holds text
  const std::vector<std::string>& strings() const { return strings_; }

  friend SCULL_API bool operator==(const Attribute& a, const Attribute& b);

 private:
  friend class TensorAttr;

  // Replaces the numbers, keeping the type and the memory.
  void Assign(std::span<const Scalar> values);

  AttrType type_ = AttrType::kUnknown;
  std::vector<int64_t> ints_;
  std::vector<double> reals_;
  std::vector<Scalar> scalars_;
  std::vector<std::string> strings_;
};

SCULL_API std::string ToString(const Attribute& attribute);

}  // namespace scull
