#include "kernels/cpu/simd/grid_sample.h"

#include "kernels/cpu/fused/tuned.h"
#include "ops/vision/warp.h"

namespace scull::tuned {
namespace {

// A task is a run of one image's points, in all channels.
template <typename T, typename Context>
void SampleGrid(const Context& ctx, const DenseTensor& x, const DenseTensor& grid,
                const GridSampleSpec& spec, DenseTensor* out) {
  const T *input = x.data<T>(), *points = grid.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const int64_t pixels = spec.out.pixels(), runs = simd::CeilDiv(pixels, simd::kMostPoints);
  const auto sample = [&](int64_t task) {
    const int64_t image = task / runs, first = task % runs * simd::kMostPoints;
    simd::Sample({.image = input + spec.in.Offset(image, 0),
                  .channels = spec.in.channels,
                  .height = spec.in.size[kHeight],
                  .width = spec.in.size[kWidth],
                  .align_corners = spec.align_corners,
                  .extends_border = spec.padding == GridSampleSpec::Padding::kBorder,
                  .points = points + 2 * (image * pixels + first),
                  .count = std::min(simd::kMostPoints, pixels - first),
                  .out = output + spec.out.Offset(image, 0) + first,
                  .out_stride = pixels});
  };
  ctx.Launch(spec.out.batch * runs, sample,
             static_cast<double>(std::min(simd::kMostPoints, pixels) * (spec.in.channels + 1)));
}

}  // namespace

SCULL_TUNED_KERNEL(_grid_sample, SampleGrid);

}  // namespace scull::tuned
