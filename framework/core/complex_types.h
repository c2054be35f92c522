#pragma once

// How complex dtypes and tensors relate to those of their parts.

#include "framework/core/tensor.h"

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

// The dtype of arithmetic on two operands: that of the first, unless either is complex.
constexpr DataType PromotedType(DataType x, DataType y) {
  if (!IsComplex(x) && !IsComplex(y)) return x;
  const bool is_wide = PartTypeOf(x) == DataType::kFloat64 || PartTypeOf(y) == DataType::kFloat64;
  return is_wide ? DataType::kComplex128 : DataType::kComplex64;
}

// Gives `view` the bytes of `tensor`, to read with its own shape and dtype.
inline void Reinterpret(const DenseTensor& tensor, DenseTensor* view) {
  const auto* first = static_cast<const char*>(tensor.raw_data());
  view->ResetBuffer(tensor.buffer(), first - static_cast<const char*>(tensor.buffer()->data));
}

// A flat view of an allocated complex tensor: the real and imaginary part of each element in turn.
inline DenseTensor PartsOf(const DenseTensor& tensor) {
  DenseTensor parts(PartTypeOf(tensor.dtype()), {2 * tensor.numel()});
  Reinterpret(tensor, &parts);
  return parts;
}

}  // namespace scull
