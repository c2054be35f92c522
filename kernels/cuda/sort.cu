#include <cub/device/device_radix_sort.cuh>

#include "kernels/common/device/library.h"

namespace scull {

void SortPairs(const CUDAContext& ctx, int bits, DenseTensor* keys, DenseTensor* values) {
  DenseTensor sorted_keys(keys->dtype(), keys->dims()),
      sorted_values(values->dtype(), values->dims());
  auto* key_target = static_cast<uint64_t*>(ctx.Alloc(&sorted_keys));
  int64_t* value_target = ctx.Alloc<int64_t>(&sorted_values);
  size_t bytes = 0;
  const auto sort = [&](void* workspace) {
    CheckCuda(cub::DeviceRadixSort::SortPairs(workspace, bytes,
                                              static_cast<const uint64_t*>(keys->raw_data()),
                                              key_target, std::as_const(*values).data<int64_t>(),
                                              value_target, keys->numel(), 0, bits, ctx.stream()),
              "sorting");
  };
  sort(nullptr);  // only says how many bytes it needs
  DenseTensor workspace(DataType::kUInt8, {static_cast<int64_t>(bytes)});
  sort(ctx.Alloc(&workspace));
  *keys = std::move(sorted_keys);
  *values = std::move(sorted_values);
}

}  // namespace scull
