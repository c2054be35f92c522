#pragma once

// How the complex dtypes relate to those of their parts.

#include "framework/core/data_type.h"

namespace scull {

constexpr bool IsComplex(DataType dtype) {
  return dtype == DataType::kComplex64 || dtype == DataType::kComplex128;
}

// The dtype of a complex number's parts. Any other dtype, known or not, stays as it is.
constexpr DataType PartTypeOf(DataType dtype) {
  if (!IsComplex(dtype)) return dtype;
  return dtype == DataType::kComplex64 ? DataType::kFloat32 : DataType::kFloat64;
}

// The complex dtype that has such parts. Any other dtype, known or not, stays as it is.
constexpr DataType ComplexTypeOf(DataType dtype) {
  if (dtype == DataType::kFloat32) return DataType::kComplex64;
  return dtype == DataType::kFloat64 ? DataType::kComplex128 : dtype;
}

}  // namespace scull
