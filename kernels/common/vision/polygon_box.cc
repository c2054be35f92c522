#include "kernels/common/place.h"

namespace scull {
namespace {

template <typename T, typename Context>
void PolygonBoxTransform(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  const T* offsets = x.data<T>();
  T* corners = ctx.template Alloc<T>(out);
  const int64_t height = x.dims()[2], width = x.dims()[3];
  ctx.Launch(x.numel(), [=] SCULL_DEVICE(int64_t i) {
    const int64_t row = i / width;
    const int64_t position = row / height % 2 == 0 ? i % width : row % height;
    corners[i] = static_cast<T>(4 * position) - offsets[i];
  });
}

}  // namespace

SCULL_COMMON_KERNEL(polygon_box_transform, PolygonBoxTransform, SCULL_REALS);

}  // namespace scull
