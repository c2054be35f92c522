#pragma once

// Scatters of every kind are one thing: each row of the updates goes into some row of the output.

#include "framework/core/complex_types.h"
#include "kernels/common/place.h"

namespace scull {

struct RowMerge {
  enum class Kind { kAssign, kAdd, kMultiply, kMin, kMax };

  template <typename T>
  SCULL_DEVICE T Merged(T old, T update) const {
    if (kind == Kind::kAdd) return static_cast<T>(old + update);
    if (kind == Kind::kMultiply) return static_cast<T>(old * update);
    if (kind == Kind::kAssign) return update;
    return (kind == Kind::kMin ? update < old : old < update) ? update : old;
  }

  // Of an element that is made of `count` values.
  template <typename T>
  SCULL_DEVICE T Finished(T merged, int64_t count) const {
    if (!takes_mean || count <= 1) return merged;
    if constexpr (std::is_integral_v<T>) {
      const auto sum = static_cast<int64_t>(merged);
      return static_cast<T>(sum / count - (floors_mean && sum % count < 0));
    } else {
      return merged / static_cast<T>(count);
    }
  }

  // Calls `visit` with the type to work in, and the number of those in a row. An assignment moves
  // words of any dtype, and complex numbers add part by part.
  template <typename Visitor>
  void Visit(DataType dtype, const Visitor& visit) const;

  Kind kind;
  int64_t width;
  bool includes_self = true;  // otherwise a row's first update is assigned
  bool takes_mean = false, floors_mean = false;
};

// Merges row i of `updates` into row `rows[i]` of `out`, unless that is negative. Those that meet
// in one row are merged in order.
void MergeRows(const PlaceContext& ctx, const DenseTensor& rows, const DenseTensor& updates,
               const RowMerge& merge, DenseTensor* out);

template <typename Visitor>
void RowMerge::Visit(DataType dtype, const Visitor& visit) const {
  const auto bytes = static_cast<int64_t>(width * SizeOf(dtype));
  if (kind == Kind::kAssign) {
    return SizeOf(dtype) % 4 == 0 ? visit(int32_t(), bytes / 4) : visit(uint8_t(), bytes);
  }
  const DataType part = kind == Kind::kAdd && !takes_mean ? PartTypeOf(dtype) : dtype;
  const int64_t count = bytes / static_cast<int64_t>(SizeOf(part));
  if (part == DataType::kFloat32) return visit(float(), count);
  if (part == DataType::kFloat64) return visit(double(), count);
  if (part == DataType::kInt32) return visit(int32_t(), count);
  if (part == DataType::kInt64) return visit(int64_t(), count);
  if (part == DataType::kUInt8) return visit(uint8_t(), count);
  if (part == DataType::kInt8) return visit(int8_t(), count);
  if (part == DataType::kInt16) return visit(int16_t(), count);
  Fail(StatusCode::kUnimplemented, "cannot combine ", dtype, " elements");
}

}  // namespace scull
