#include "framework/registry/attribute.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace scull {
namespace {

using enum AttrType;

enum class Element { kNone, kBool, kInt32, kInt64, kFloat32, kFloat64, kScalar, kText };

struct TypeFacts {
  const char* name;
  Element element;
  bool list;
};

const TypeFacts& FactsOf(AttrType type) {
  static constexpr auto kFacts = std::to_array<TypeFacts>({
      {"an unknown type", Element::kNone, false}, {"int", Element::kInt32, false},
      {"float", Element::kFloat32, false},        {"string", Element::kText, false},
      {"int list", Element::kInt32, true},        {"float list", Element::kFloat32, true},
      {"string list", Element::kText, true},      {"bool", Element::kBool, false},
      {"bool list", Element::kBool, true},        {"block", Element::kInt32, false},
      {"int64", Element::kInt64, false},          {"block list", Element::kInt32, true},
      {"int64 list", Element::kInt64, true},      {"double list", Element::kFloat64, true},
      {"variable", Element::kText, false},        {"variable list", Element::kText, true},
      {"double", Element::kFloat64, false},       {"number", Element::kScalar, false},
      {"number list", Element::kScalar, true},
  });
  return kFacts.at(static_cast<int>(type) + 1);
}

bool IsInteger(Element e) { return e >= Element::kBool && e <= Element::kInt64; }
bool IsReal(Element e) { return e == Element::kFloat32 || e == Element::kFloat64; }

bool Fits(const Scalar& number, Element element) {
  if (element == Element::kScalar) return true;
  if (number.imaginary != 0) return false;
  if (IsReal(element)) return true;
  if (!IsInteger(element) || static_cast<double>(number.integer) != number.real) return false;
  if (element == Element::kBool) return number.integer == 0 || number.integer == 1;
  return element == Element::kInt64 || std::in_range<int>(number.integer);
}

template <typename List>
std::vector<Scalar> ToScalars(const List& values) {
  return {values.begin(), values.end()};
}

template <typename T>
constexpr bool kIsVector = false;
template <typename T>
constexpr bool kIsVector<std::vector<T>> = true;

template <typename T>
T FromScalar(const Scalar& number) {
  if constexpr (std::is_same_v<T, Scalar>) {
    return number;
  } else if constexpr (std::is_same_v<T, DataType>) {
    return DataTypeFromNumber(number.integer);
  } else if constexpr (std::is_same_v<T, BlockIndex>) {
    return {number.To<int>()};
  } else {
    return number.To<T>();
  }
}

[[noreturn]] void FailToConvert(const Attribute& value, AttrType type) {
  Fail(StatusCode::kInvalidArgument, "expected ", type, ", got ", value.type(), " ", value);
}

}  // namespace

std::string ToString(AttrType type) { return FactsOf(type).name; }
bool IsList(AttrType type) { return FactsOf(type).list; }

Attribute::Attribute() = default;
Attribute::Attribute(bool value) : type_(kBool), ints_{value ? 1 : 0} {}
Attribute::Attribute(int value) : type_(kInt), ints_{value} {}
Attribute::Attribute(int64_t value) : type_(kLong), ints_{value} {}
Attribute::Attribute(float value) : type_(kFloat), reals_{value} {}
Attribute::Attribute(double value) : type_(kDouble), reals_{value} {}
Attribute::Attribute(Scalar value) : type_(kScalar), scalars_{value} {}
Attribute::Attribute(DataType value) : Attribute(static_cast<int>(value)) {}
Attribute::Attribute(BlockIndex value) : type_(kBlock), ints_{value.index} {}
Attribute::Attribute(const char* value) : Attribute(std::string(value)) {}
Attribute::Attribute(std::string value) : type_(kString) { strings_.push_back(std::move(value)); }
Attribute::Attribute(std::initializer_list<int> values) : Attribute(IntList(values)) {}
Attribute::Attribute(const std::vector<bool>& values) : Attribute(kBools, ToScalars(values)) {}
Attribute::Attribute(const IntList& values) : Attribute(kInts, ToScalars(values)) {}
Attribute::Attribute(const LongList& values) : Attribute(kLongs, ToScalars(values)) {}
Attribute::Attribute(const FloatList& values) : Attribute(kFloats, ToScalars(values)) {}
Attribute::Attribute(const std::vector<double>& values) : Attribute(kDoubles, ToScalars(values)) {}
Attribute::Attribute(const std::vector<Scalar>& values) : Attribute(kScalars, values) {}
Attribute::Attribute(std::vector<std::string> values) : Attribute(kStrings, std::move(values)) {}
Attribute::Attribute(AttrType type, std::span<const Scalar> values) : type_(type) {
  Assign(values);
}
Attribute::Attribute(AttrType type, std::vector<std::string> values)
    : type_(type), strings_(std::move(values)) {
  SCULL_ENFORCE(FactsOf(type).element == Element::kText && (IsList(type) || strings_.size() == 1),
                "expected ", type, ", got ", strings_.size(), " strings");
}

Attribute::Attribute(const Attribute&) = default;
Attribute::Attribute(Attribute&&) noexcept = default;
Attribute& Attribute::operator=(const Attribute&) = default;
Attribute& Attribute::operator=(Attribute&&) noexcept = default;
Attribute::~Attribute() = default;

void Attribute::Assign(std::span<const Scalar> values) {
  const Element element = FactsOf(type_).element;
  SCULL_ENFORCE(IsList(type_) ? element != Element::kText || values.empty()
                              : element != Element::kText && values.size() == 1,
                "expected ", type_, ", got ", values.size(), " numbers");
  if (IsInteger(element)) {
    ints_.resize(values.size());
    std::ranges::transform(values, ints_.begin(), &Scalar::integer);
  } else if (IsReal(element)) {
    reals_.resize(values.size());
    std::ranges::transform(values, reals_.begin(), &Scalar::real);
  } else {
    scalars_.assign(values.begin(), values.end());
  }
}

std::vector<Scalar> Attribute::numbers() const {
  if (type_ == kUnknown || !strings_.empty()) FailToConvert(*this, kScalar);
  const Element element = FactsOf(type_).element;
  if (element == Element::kBool) return ToScalars(std::vector<bool>(ints_.begin(), ints_.end()));
  return IsInteger(element) ? ToScalars(ints_) : IsReal(element) ? ToScalars(reals_) : scalars_;
}

Attribute Attribute::ConvertTo(AttrType type) const {
  if (type == type_) return *this;
  const TypeFacts& wanted = FactsOf(type);
  if (type_ == kUnknown) FailToConvert(*this, type);
  if (!strings_.empty()) {
    if (wanted.element != Element::kText) FailToConvert(*this, type);
    return {type, strings_};
  }
  const std::vector<Scalar> values = numbers();
  const auto fits = [&](const Scalar& value) { return Fits(value, wanted.element); };
  if (!std::ranges::all_of(values, fits) || (!wanted.list && values.size() != 1)) {
    FailToConvert(*this, type);
  }
  return {type, values};
}

template <typename T>
T Attribute::As() const {
  constexpr AttrType kWanted = kAttrTypeOf<T>;
  const Element element = FactsOf(type_).element;
  if constexpr (std::is_same_v<T, Ints>) {
    if (!IsInteger(element)) FailToConvert(*this, kWanted);
    return ints_;
  } else if constexpr (std::is_same_v<T, Reals>) {
    if (!IsReal(element)) FailToConvert(*this, kWanted);
    return reals_;
  } else if constexpr (kWanted == kString) {
    if (strings_.size() != 1) FailToConvert(*this, kWanted);
    return strings_.front();
  } else if constexpr (kWanted == kStrings) {
    return ConvertTo(kStrings).strings_;
  } else if constexpr (kIsVector<T>) {
    T list;
    for (const Scalar& number : numbers()) {
      if (!Fits(number, FactsOf(kWanted).element)) FailToConvert(*this, kWanted);
      list.push_back(FromScalar<typename T::value_type>(number));
    }
    return list;
  } else {
    if (ints_.size() + reals_.size() + scalars_.size() != 1) FailToConvert(*this, kWanted);
    const Scalar number = IsInteger(element) ? Scalar(ints_[0])
                          : IsReal(element)  ? Scalar(reals_[0])
                                             : scalars_[0];
    if (!Fits(number, FactsOf(kWanted).element)) FailToConvert(*this, kWanted);
    return FromScalar<T>(number);
  }
}

template SCULL_API bool Attribute::As() const;
template SCULL_API int Attribute::As() const;
template SCULL_API int64_t Attribute::As() const;
template SCULL_API float Attribute::As() const;
template SCULL_API double Attribute::As() const;
template SCULL_API Scalar Attribute::As() const;
template SCULL_API DataType Attribute::As() const;
template SCULL_API BlockIndex Attribute::As() const;
template SCULL_API std::string Attribute::As() const;
template SCULL_API std::string_view Attribute::As() const;
template SCULL_API Ints Attribute::As() const;
template SCULL_API Reals Attribute::As() const;
template SCULL_API IntList Attribute::As() const;
template SCULL_API LongList Attribute::As() const;
template SCULL_API FloatList Attribute::As() const;
template SCULL_API std::vector<bool> Attribute::As() const;
template SCULL_API std::vector<double> Attribute::As() const;
template SCULL_API std::vector<Scalar> Attribute::As() const;
template SCULL_API std::vector<std::string> Attribute::As() const;

bool operator==(const Attribute& a, const Attribute& b) {
  const auto same_real = [](double x, double y) {
    return x == y || (std::isnan(x) && std::isnan(y));
  };
  const auto same_scalar = [&](const Scalar& x, const Scalar& y) {
    return x.kind == y.kind && x.integer == y.integer && same_real(x.real, y.real) &&
           same_real(x.imaginary, y.imaginary);
  };
  return a.type_ == b.type_ && a.ints_ == b.ints_ && a.strings_ == b.strings_ &&
         std::ranges::equal(a.reals_, b.reals_, same_real) &&
         std::ranges::equal(a.scalars_, b.scalars_, same_scalar);
}

std::string ToString(const Attribute& attribute) {
  constexpr size_t kLongest = 200;  // an attribute may hold a whole weights file
  if (attribute.type() == kUnknown) return "?";
  std::string text;
  const auto add = [&](const auto&... item) {
    if (text.size() <= kLongest) text += StrCat(text.empty() ? "" : ", ", item...);
  };
  for (const std::string& item : attribute.strings()) add("'", item.substr(0, kLongest), "'");
  if (attribute.strings().empty()) {
    for (const Scalar& number : attribute.numbers()) {
      if (number.kind == Scalar::Kind::kBool) {
        add(number.integer != 0 ? "true" : "false");
      } else if (number.kind == Scalar::Kind::kInteger) {
        add(number.integer);
      } else if (number.imaginary != 0) {
        add(number.real, number.imaginary < 0 ? "" : "+", number.imaginary, "j");
      } else {
        add(number.real);
      }
    }
  }
  if (text.size() > kLongest) text += "...";
  return IsList(attribute.type()) ? "[" + text + "]" : text;
}

}  // namespace scull
