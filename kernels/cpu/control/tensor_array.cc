// An array holds its tensors wherever they were made, so these kernels copy no elements.

#include <algorithm>

#include "framework/core/cpu_context.h"
#include "framework/core/limits.h"
#include "framework/registry/kernel_function.h"

namespace scull {
namespace {

const TensorArray kEmpty;

const TensorArray& ArrayIn(const Variable& variable) {
  return variable.IsInitialized() ? variable.Get<TensorArray>() : kEmpty;
}

// Makes `out` hold the array of `x`. That costs nothing when they are one variable, as in a loop.
TensorArray& Continue(const Variable& x, Variable* out) {
  return *out->GetMutable<TensorArray>() = ArrayIn(x);
}

int64_t Position(const TensorArray& array, int64_t index) {
  const int64_t size = std::ssize(array);
  SCULL_ENFORCE(index >= -size && index < size, "index ", index, " is not in an array of ", size);
  const int64_t position = index < 0 ? index + size : index;
  SCULL_ENFORCE(array[position].initialized(), "entry ", position, " was never written");
  return position;
}

template <typename T, typename Context>
void CreateArray(const Context&, Variable* out) {
  out->GetMutable<TensorArray>()->clear();
}

template <typename T, typename Context>
void AssignArray(const Context&, const Variable& x, Variable* out) {
  Continue(x, out);
}

template <typename T, typename Context>
void WriteToArray(const Context&, const Variable& old, const Variable& x,
                  const ExecutionContext& op, Variable* out) {
  TensorArray& array = Continue(old, out);
  const auto index = op.Attr<int64_t>("I");
  const int64_t size = std::ssize(array);
  SCULL_ENFORCE_GE(index, -size, "index");
  // Only a loop can fill a long array, so the limit on passes bounds how far one may jump ahead.
  SCULL_ENFORCE_LE(index, std::max(size, op.limits().max_loop_passes), "index");
  if (index >= size) array.resize(index + 1);
  array[index < 0 ? index + size : index] = x.Get<DenseTensor>();
}

template <typename T, typename Context>
void ReadFromArray(const Context&, const Variable& x, int64_t index, Variable* out) {
  const TensorArray& array = ArrayIn(x);
  *out->GetMutable<DenseTensor>() = array[Position(array, index)];
}

template <typename T, typename Context>
void ArrayPop(const Context&, const Variable& x, int64_t index, Variable* rest, Variable* out) {
  TensorArray& array = Continue(x, rest);
  const auto entry = array.begin() + Position(array, index);
  *out->GetMutable<DenseTensor>() = *entry;
  array.erase(entry);
}

template <typename T, typename Context>
void SliceArray(const Context&, const Variable& x, int64_t start, int64_t end, Variable* out) {
  const TensorArray& array = ArrayIn(x);
  const int64_t size = std::ssize(array);
  const auto at = [&](int64_t index) {
    return array.begin() + std::clamp<int64_t>(index < 0 ? index + size : index, 0, size);
  };
  *out->GetMutable<TensorArray>() = TensorArray(at(start), std::max(at(start), at(end)));
}

template <typename T, typename Context>
void ArrayLength(const Context& ctx, const Variable& x, Variable* out) {
  DenseTensor length(DataType::kInt64, {1});
  *ctx.template Alloc<int64_t>(&length) = std::ssize(ArrayIn(x));
  *out->GetMutable<DenseTensor>() = std::move(length);
}

}  // namespace

SCULL_REGISTER_KERNEL(create_array, CPU, ALL_LAYOUT, CreateArray, AnyType);
SCULL_REGISTER_KERNEL(assign_array, CPU, ALL_LAYOUT, AssignArray, AnyType);
SCULL_REGISTER_KERNEL(write_to_array, CPU, ALL_LAYOUT, WriteToArray, AnyType);
SCULL_REGISTER_KERNEL(read_from_array, CPU, ALL_LAYOUT, ReadFromArray, AnyType);
SCULL_REGISTER_KERNEL(array_pop, CPU, ALL_LAYOUT, ArrayPop, AnyType);
SCULL_REGISTER_KERNEL(slice_array, CPU, ALL_LAYOUT, SliceArray, AnyType);
SCULL_REGISTER_KERNEL(lod_array_length, CPU, ALL_LAYOUT, ArrayLength, AnyType);

}  // namespace scull
