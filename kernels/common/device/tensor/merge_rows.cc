// A device sorts the updates by their rows, and the thread of each row's first one applies them
// all. Unlike atomic operations, that gives the CPU's result to the last bit.

#include "kernels/common/tensor/merge_rows.h"

#include <bit>

#include "kernels/common/device/library.h"

namespace scull {
namespace {

template <typename T>
struct MergeRun {
  SCULL_DEVICE void operator()(int64_t i) const {
    const int64_t first = i / width, column = i % width, row = keys[first] - 1;
    if (row < 0 || (first > 0 && keys[first - 1] == keys[first])) return;
    T merged = output[row * width + column];
    int64_t values = merge.includes_self;
    for (int64_t next = first; next < count && keys[next] == keys[first]; ++next) {
      const T update = updates[order[next] * width + column];
      merged = values++ == 0 ? update : merge.Merged(merged, update);
    }
    output[row * width + column] = merge.Finished(merged, values);
  }

  RowMerge merge;
  int64_t count, width;
  const int64_t* keys;  // one more than the rows
  const int64_t* order;
  const T* updates;
  T* output;
};

}  // namespace

void MergeRows(const PlaceContext& ctx, const DenseTensor& rows, const DenseTensor& updates,
               const RowMerge& merge, DenseTensor* out) {
  const int64_t count = rows.numel();
  if (count == 0) return;
  DenseTensor keys(DataType::kUInt64, {count}), order(DataType::kInt64, {count});
  const int64_t* row = rows.data<int64_t>();
  auto* key = static_cast<int64_t*>(ctx.Alloc(&keys));
  int64_t* origin = ctx.Alloc<int64_t>(&order);
  ctx.Launch(count, [=] SCULL_DEVICE(int64_t i) {
    key[i] = row[i] < 0 ? 0 : row[i] + 1;
    origin[i] = i;
  });
  const auto bits = static_cast<int>(std::bit_width<uint64_t>(out->numel() / merge.width));
  if (count > 1) SortPairs(ctx, bits, &keys, &order);
  merge.Visit(out->dtype(), [&]<typename T>(T, int64_t width) {
    ctx.Launch(count * width,
               MergeRun<T>{merge, count, width, static_cast<const int64_t*>(keys.raw_data()),
                           order.data<int64_t>(), static_cast<const T*>(updates.raw_data()),
                           static_cast<T*>(ctx.Alloc(out))});
  });
}

}  // namespace scull
