#include "kernels/cpu/simd/transpose.h"
#include "kernels/common/strided.h"
#include "kernels/cpu/fused/tuned.h"
#include "ops/fused/transpose.h"

namespace scull::tuned {
namespace {

template <typename T, typename Context>
void Transpose(const Context& ctx, const DenseTensor& x, const fused::TransposeSpec& spec,
               DenseTensor* out) {
  StridedSpace<2> space(out->dims(), {spec.strides, out->dims().Strides()});
  const int last = space.dims.size() - 1;
  if (last == 0) return out->ShareBufferWith(x);  // only axes of size 1 have moved

  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  // The output's last axis and one more make a matrix: the input's last, if that is another.
  int other = last - 1;
  for (int axis = 0; axis < last; ++axis) {
    if (space.strides[0][axis] == 1) other = axis;
  }
  const int64_t width = space.dims[last], height = space.dims[other];
  const int64_t across = space.strides[0][last], down = space.strides[0][other];
  const int64_t out_stride = space.strides[1][other];
  // Tasks are tiles of that matrix, and walk the space in its stead.
  constexpr int64_t kTile = 256;
  for (const int axis : {last, other}) {
    space.dims[axis] = simd::CeilDiv(space.dims[axis], kTile);
    for (DDim& strides : space.strides) strides[axis] *= kTile;
  }
  const int64_t tasks = space.dims.Product(), below = space.dims.Product(other + 1, last + 1);
  ctx.ParallelFor(
      tasks, 2 * kNanosPerElement * x.numel() / tasks, [&](int64_t begin, int64_t end, int) {
        for (int64_t task = begin; task < end; ++task) {
          const auto [source, target] = space.At(task);
          const int64_t w = std::min(kTile, width - task % space.dims[last] * kTile);
          const int64_t h = std::min(kTile, height - task / below % space.dims[other] * kTile);
          if (across != 1) {
            simd::Transpose(input + source, w, h, across, output + target, out_stride);
            continue;
          }
          for (int64_t row = 0; row < h; ++row) {
            std::copy_n(input + source + row * down, w, output + target + row * out_stride);
          }
        }
      });
}

}  // namespace

SCULL_TUNED_KERNEL(_transpose, Transpose);

}  // namespace scull::tuned
