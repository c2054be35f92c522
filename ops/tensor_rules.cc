#include "ops/tensor_rules.h"

#include <algorithm>
#include <utility>

namespace scull {

DDim SizesFrom(const ExecutionContext& context, std::string_view attr) {
  const DDim dims(context.Attr<Ints>(attr));
  for (const int64_t size : dims) SCULL_ENFORCE_GE(size, 0, "a size in '", attr, "'");
  return dims;
}

Ints ListOf(const ExecutionContext& context, const char* attr, int length) {
  const Ints values = context.Attr<Ints>(attr);
  SCULL_ENFORCE_EQ(values.size(), length, "length of '", attr, "'");
  for (const int64_t value : values) {
    SCULL_ENFORCE(std::in_range<int32_t>(value), value, " in '", attr, "' is too large");
  }
  return values;
}

DDim DistinctAxes(const DDim& dims, Ints axes) {
  DDim distinct;
  for (const int64_t given : axes) {
    const int axis = dims.Axis(given);
    SCULL_ENFORCE(std::ranges::count(distinct, axis) == 0, "axis ", axis, " is given twice");
    distinct.push_back(axis);
  }
  return distinct;
}

const DenseTensor& IndexInput(const ExecutionContext& context, std::string_view slot) {
  const DenseTensor& index = context.InputTensor(slot);
  SCULL_ENFORCE(index.dtype() == DataType::kInt32 || index.dtype() == DataType::kInt64, "input '",
                slot, "' must be int32 or int64, not ", index.dtype());
  return index;
}

void CheckSameDataType(InputList tensors) {
  for (size_t i = 1; i < tensors.size(); ++i) {
    SCULL_ENFORCE_EQ(tensors[i].dtype(), tensors[0].dtype(), "dtype of input ", i);
  }
}

void CheckAlike(InputList tensors) {
  CheckSameDataType(tensors);
  for (size_t i = 1; i < tensors.size(); ++i) {
    SCULL_ENFORCE(tensors[i].dims() == tensors[0].dims(), "inputs 0 and ", i, " differ in shape");
  }
}

void CheckAlongAxis(const DDim& x, const DDim& index, int axis) {
  SCULL_ENFORCE_EQ(index.size(), x.size(), "rank of Index");
  axis = x.Axis(axis);
  for (int other = 0; other < x.size(); ++other) {
    if (other == axis) continue;
    SCULL_ENFORCE_LE(index[other], x[other], "size of axis ", other, " of Index");
  }
}

DDim RowsAt(const DDim& x, DDim index) {
  const int64_t indexed = index.at(-1);
  SCULL_ENFORCE_LE(indexed, x.size(), "size of the last axis of Index");
  index.erase(-1);
  for (const int64_t size : x.Slice(indexed, x.size())) index.push_back(size);
  return index;
}

int64_t MultiplySizes(int64_t a, int64_t b) { return DDim{a, b}.Product(); }

void MoveSlot(VariableNameMap& slots, std::string_view from, const std::string& to) {
  const auto found = slots.find(from);
  if (found == slots.end()) return;
  std::vector<std::string> names = std::move(found->second);
  slots.erase(found);
  slots[to] = std::move(names);
}

}  // namespace scull
