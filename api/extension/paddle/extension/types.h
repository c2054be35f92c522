#pragma once

// Part of paddle/extension.h: dtypes, places, and the types of arguments.

#include "errors.h"
#include "numbers.h"

// clang-format off
#define SCULL_FOR_EACH_ELEMENT_TYPE(DO) \
  DO(BOOL, bool, "bool") \
  DO(INT8, int8_t, "int8") \
  DO(UINT8, uint8_t, "uint8") \
  DO(INT16, int16_t, "int16") \
  DO(INT32, int32_t, "int32") \
  DO(INT64, int64_t, "int64") \
  DO(FLOAT16, float16, "float16") \
  DO(BFLOAT16, bfloat16, "bfloat16") \
  DO(FLOAT32, float, "float32") \
  DO(FLOAT64, double, "float64") \
  DO(COMPLEX64, complex64, "complex64") \
  DO(COMPLEX128, complex128, "complex128")
// clang-format on

namespace paddle {

enum class DataType {
  UNDEFINED = SCULL_DTYPE_ANY,
#define SCULL_NUMBER(name, T, text) name = SCULL_DTYPE_##name,
  SCULL_FOR_EACH_ELEMENT_TYPE(SCULL_NUMBER)
#undef SCULL_NUMBER
};

namespace scull_glue {

template <typename T>
constexpr DataType DataTypeOf() {
#define SCULL_IF_SAME(name, Element, text) \
  if (std::is_same_v<std::remove_cv_t<T>, Element>) return DataType::name;
  SCULL_FOR_EACH_ELEMENT_TYPE(SCULL_IF_SAME)
#undef SCULL_IF_SAME
  return DataType::UNDEFINED;
}

// Calls `visit(T(), name)` with the type that the dtype stands for.
template <typename Visitor>
auto Visit(DataType dtype, const Visitor& visit) {
  switch (dtype) {
#define SCULL_VISIT(name, T, text) \
  case DataType::name:             \
    return visit(T(), text);
    SCULL_FOR_EACH_ELEMENT_TYPE(SCULL_VISIT)
#undef SCULL_VISIT
    default:
      Throw("paddle/extension.h has no element type numbered ", static_cast<int>(dtype));
  }
}

}  // namespace scull_glue

inline size_t SizeOf(DataType dtype) {
  return scull_glue::Visit(dtype, [](auto zero, const char*) { return sizeof(zero); });
}

inline std::ostream& operator<<(std::ostream& stream, DataType dtype) {
  if (dtype == DataType::UNDEFINED) return stream << "undefined";
  return stream << scull_glue::Visit(dtype, [](auto, const char* name) { return name; });
}

enum class AllocationType : int8_t { UNDEFINED, CPU, GPU, GPUPINNED };
enum class PlaceType { kUNK, kCPU, kGPU };

// A kernel has one GPU, so GPUPlace() means that one, whatever its number.
class Place {
 public:
  Place() = default;
  explicit Place(AllocationType type, int id = 0) : type_(type), id_(static_cast<int8_t>(id)) {}
  Place(PlaceType type) : Place(static_cast<AllocationType>(type)) {}

  AllocationType GetType() const { return type_; }
  int8_t GetDeviceId() const { return id_; }
  std::string DebugString() const {
    return type_ == AllocationType::GPU ? scull_glue::Text("Place(gpu:", +id_, ")") : "Place(cpu)";
  }

  friend bool operator==(Place a, Place b) { return a.type_ == b.type_; }
  friend bool operator!=(Place a, Place b) { return !(a == b); }
  friend std::ostream& operator<<(std::ostream& stream, Place place) {
    return stream << place.DebugString();
  }

 private:
  AllocationType type_ = AllocationType::UNDEFINED;
  int8_t id_ = 0;
};

struct CPUPlace : Place {
  CPUPlace() : Place(AllocationType::CPU) {}
};

struct GPUPlace : Place {
  explicit GPUPlace(int id) : Place(AllocationType::GPU, id) {}
  GPUPlace(const Place& place = {}) : GPUPlace(place.GetDeviceId()) {}
};

// Its tensors lie in ordinary host memory.
struct GPUPinnedPlace : Place {
  GPUPinnedPlace() : Place(AllocationType::GPUPINNED) {}
};

inline GPUPlace DefaultGPUPlace() { return {}; }

// A number that keeps all the digits of an integer.
class Scalar {
 public:
  template <typename T, typename = decltype(static_cast<double>(std::declval<T>()))>
  Scalar(T value) : real_(static_cast<double>(value)), is_integer_(std::is_integral_v<T>) {
    if constexpr (std::is_integral_v<T>) integer_ = static_cast<int64_t>(value);
  }

  template <typename T>
  T to() const {
    return is_integer_ ? static_cast<T>(integer_) : static_cast<T>(real_);
  }

 private:
  double real_;
  int64_t integer_ = 0;
  bool is_integer_;
};

// A shape or a list of axes.
class IntArray {
 public:
  IntArray() = default;
  IntArray(std::initializer_list<int64_t> values) : IntArray(values.begin(), values.size()) {}
  IntArray(const std::vector<int64_t>& values) : IntArray(values.data(), values.size()) {}
  IntArray(const std::vector<int>& values) : IntArray(values.data(), values.size()) {}
  template <typename T>
  IntArray(const T* values, size_t size) : size_(static_cast<int>(size)) {
    if (size > kMostAxes) scull_glue::Throw("a tensor cannot have ", size, " axes");
    for (size_t i = 0; i < size; ++i) values_[i] = values[i];
  }

  int size() const { return size_; }
  const int64_t* data() const { return values_; }
  int64_t operator[](int64_t i) const { return values_[i]; }
  std::vector<int64_t> GetData() const { return {values_, values_ + size_}; }

  friend std::ostream& operator<<(std::ostream& stream, const IntArray& array) {
    for (int i = 0; i < array.size(); ++i) stream << (i > 0 ? ", " : "") << array[i];
    return stream;
  }

 private:
  static constexpr size_t kMostAxes = 9;

  int64_t values_[kMostAxes] = {};
  int size_ = 0;
};

inline constexpr std::nullopt_t none = std::nullopt;

template <typename T>
struct optional : std::optional<T> {
  using std::optional<T>::optional;

  bool is_initialized() const { return this->has_value(); }
  const T& get() const { return this->value(); }
  T& get() { return this->value(); }
  const T* get_ptr() const { return is_initialized() ? &get() : nullptr; }
  T* get_ptr() { return is_initialized() ? &get() : nullptr; }
};

}  // namespace paddle

namespace phi {
using paddle::AllocationType;
using paddle::CPUPlace;
using paddle::DataType;
using paddle::GPUPlace;
using paddle::Place;
using paddle::SizeOf;
}  // namespace phi

#undef SCULL_FOR_EACH_ELEMENT_TYPE
