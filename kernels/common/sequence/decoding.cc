#include "kernels/common/place.h"

namespace scull {
namespace {

template <typename T, typename Context>
void GatherTree(const Context& ctx, const DenseTensor& ids, const DenseTensor& parents,
                DenseTensor* out) {
  const T* tokens = ids.data<T>();
  const T* previous = parents.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const int64_t steps = ids.dims()[0], beams = ids.dims()[2], step_size = ids.numel() / steps;
  const IndexGuard guard = ctx.Guard("parent of a beam");
  ctx.Launch(step_size, [=] SCULL_DEVICE(int64_t i) {
    int64_t beam = i % beams;
    for (int64_t step = steps - 1; step >= 0 && guard.Within(beam, beams); --step) {
      const int64_t source = step * step_size + i - i % beams + beam;
      output[step * step_size + i] = tokens[source];
      beam = previous[source];
    }
  });
}

}  // namespace

SCULL_COMMON_KERNEL(gather_tree, GatherTree, int32_t, int64_t);

}  // namespace scull
