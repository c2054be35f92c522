// One core applies the updates one after another.

#include "kernels/common/tensor/merge_rows.h"

#include <algorithm>
#include <cstring>

namespace scull {

void MergeRows(const PlaceContext& ctx, const DenseTensor& rows, const DenseTensor& updates,
               const RowMerge& merge, DenseTensor* out) {
  const std::span targets(rows.data<int64_t>(), rows.numel());
  // How many values each row is made of, where that matters. Only rows that are updated are set.
  const bool starts_at_zero = !merge.includes_self && merge.kind == RowMerge::Kind::kAdd;
  const bool is_counted = merge.takes_mean || (!merge.includes_self && !starts_at_zero);
  DenseTensor room(DataType::kInt64, {is_counted ? out->numel() / merge.width : 0});
  int64_t* counts = ctx.Alloc<int64_t>(&room);
  for (const int64_t row : targets) {
    if (is_counted && row >= 0) counts[row] = merge.includes_self;
  }
  merge.Visit(out->dtype(), [&]<typename T>(T, int64_t width) {
    T* output = static_cast<T*>(ctx.Alloc(out));
    for (const int64_t row : targets) {
      if (starts_at_zero && row >= 0) std::fill_n(output + row * width, width, 0);
    }
    for (int64_t i = 0; i < rows.numel(); ++i) {
      if (targets[i] < 0) continue;
      const T* update = static_cast<const T*>(updates.raw_data()) + i * width;
      T* row = output + targets[i] * width;
      if ((is_counted && counts[targets[i]]++ == 0) || merge.kind == RowMerge::Kind::kAssign) {
        std::memcpy(row, update, width * sizeof(T));
      } else {
        for (int64_t k = 0; k < width; ++k) row[k] = merge.Merged(row[k], update[k]);
      }
    }
    for (const int64_t row : targets) {
      if (!merge.takes_mean || row < 0) continue;
      const int64_t count = std::exchange(counts[row], 1);
      for (T& sum : std::span(output + row * width, width)) sum = merge.Finished(sum, count);
    }
  });
}

}  // namespace scull
