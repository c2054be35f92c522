#include "kernels/cpu/file/to_half.h"

#include <cmath>

#include "framework/core/log.h"
#include "kernels/cpu/simd/half.h"

namespace scull {
namespace {

// Every float8 is a float16 exactly, and one with five exponent bits is the top half of it.
float16 FromFloat8(DataType dtype, uint8_t byte) {
  float16 half;
  half.bits = static_cast<uint16_t>(byte << 8);
  if (dtype == DataType::kFloat8E5M2) return half;
  if ((byte & 0x7f) == 0x7f) return half;  // NaN in both
  half.bits = static_cast<uint16_t>((byte & 0x80) << 8 | (byte & 0x7f) << 7);
  return float16(static_cast<float>(half) * 256);  // the biases are 15 and 7
}

template <typename T>
bool Convert(const T* values, size_t count, float16* halves) {
  bool is_faithful = true;
  for (size_t i = 0; i < count; ++i) {
    halves[i] = ConvertElement<float16>(values[i]);
    const double before = ConvertElement<double>(values[i]);
    const double after = static_cast<float>(halves[i]);
    is_faithful &=
        std::is_integral_v<T> ? after == before : std::isinf(after) == std::isinf(before);
  }
  return is_faithful;
}

}  // namespace

void EnforceConvertsToHalf(const std::string& tensor, DataType dtype) {
  SCULL_ENFORCE(dtype != DataType::kComplex64 && dtype != DataType::kComplex128, "tensor '", tensor,
                "' is ", dtype, ", which cannot become float16");
}

bool ToHalf(DataType dtype, const void* elements, size_t count, float16* halves) {
  if (dtype == DataType::kFloat32) {
    return simd::FloatToHalf(static_cast<const float*>(elements), count, &halves->bits);
  }
  if (dtype == DataType::kFloat8E4M3FN || dtype == DataType::kFloat8E5M2) {
    const auto* bytes = static_cast<const uint8_t*>(elements);
    for (size_t i = 0; i < count; ++i) halves[i] = FromFloat8(dtype, bytes[i]);
    return true;
  }
  return VisitDataType(dtype, [&]<typename T>(T) {
    return Convert(static_cast<const T*>(elements), count, halves);
  });
}

void WarnOfLossInHalf(const std::string& tensor, DataType dtype) {
  Warn(StrCat("tensor '", tensor, "' is ", dtype, ", and as float16 ",
              IsFloatingPoint(dtype) ? "some of its finite values overflow to infinity"
                                     : "some of its integers lose digits"));
}

}  // namespace scull
