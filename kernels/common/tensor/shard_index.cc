#include "kernels/common/place.h"

namespace scull {
namespace {

template <typename T, typename Context>
void ShardIndex(const Context& ctx, const DenseTensor& x, int index_num, int nshards, int shard_id,
                int ignore_value, DenseTensor* out) {
  const T size = (index_num - 1) / nshards + 1;
  const T* indices = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const IndexGuard guard = ctx.Guard("index");
  ctx.Launch(x.numel(), [=] SCULL_DEVICE(int64_t i) {
    if (!guard.Within(indices[i], index_num)) return;
    output[i] = indices[i] / size == shard_id ? indices[i] % size : ignore_value;
  });
}

}  // namespace

SCULL_COMMON_KERNEL(shard_index, ShardIndex, int32_t, int64_t);

}  // namespace scull
