#include "ops/vision/interpolate.h"

#include <cmath>

#include "kernels/common/image_runs.h"
#include "ops/math/reduce.h"

namespace scull {
namespace {

template <typename T>
struct ResizeRun {
  SCULL_DEVICE void operator()(const ImageRun& run) const {
    const InterpolationTaps zs = resize.Taps(kDepth, run.z);
    const InterpolationTaps ys = resize.Taps(kHeight, run.y);
    T* out = output + resize.out.Offset(run.n, run.channel, run.z, run.y);
    const int64_t step = resize.in.pixel_stride();
    if (resize.method == Interpolation::kNearest) {
      const T* in = input + resize.in.Offset(run.n, run.channel, zs.index[0], ys.index[0]);
      for (int64_t x = run.begin; x < run.end; ++x) out[x * step] = in[columns[x].index[0] * step];
      return;
    }
    const T* rows[4];
    float weights[4];
    const int count = zs.count * ys.count;  // 4 by 1 if cubic, 2 by 2 at most if linear
    for (int i = 0; i < count; ++i) {
      const int z = i / ys.count;
      const int y = i % ys.count;
      rows[i] = input + resize.in.Offset(run.n, run.channel, zs.index[z], ys.index[y]);
      weights[i] = zs.weight[z] * ys.weight[y];
    }
    using Real = decltype(T() * 1.0F);
    for (int64_t x = run.begin; x < run.end; ++x) {
      const InterpolationTaps& xs = columns[x];
      Real sum = 0;
      for (int i = 0; i < count; ++i) {
        Real in_row = 0;
        for (int k = 0; k < xs.count; ++k) in_row += rows[i][xs.index[k] * step] * xs.weight[k];
        sum += in_row * weights[i];
      }
      out[x * step] = ConvertElement<T>(sum);
    }
  }

  InterpolateSpec resize;
  const InterpolationTaps* columns;
  const T* input;
  T* output;
};

template <typename T, typename Context>
void Interpolate(const Context& ctx, const DenseTensor& x, const InterpolateSpec& spec,
                 DenseTensor* out) {
  const InterpolateSpec resize = spec;
  const int64_t width = resize.out.size[kWidth];
  DenseTensor table(DataType::kUInt8, {width, sizeof(InterpolationTaps)});
  auto* columns = static_cast<InterpolationTaps*>(ctx.Alloc(&table));
  ctx.Launch(width, [=] SCULL_DEVICE(int64_t i) { columns[i] = resize.Taps(kWidth, i); }, 5);
  LaunchRuns(ctx, resize.out, resize.method == Interpolation::kNearest ? 1 : 4,
             ResizeRun<T>{resize, columns, x.data<T>(), ctx.template Alloc<T>(out)});
}

// A triangle, or Keys' cubic with a = -0.5.
SCULL_DEVICE inline float FilterWeight(bool is_cubic, float d) {
  if (!is_cubic) return std::max(1 - d, 0.0F);
  return d < 1 ? (1.5F * d - 2.5F) * d * d + 1 : d < 2 ? ((2.5F - 0.5F * d) * d - 4) * d + 2 : 0;
}

// Resizes along one axis. Each output is a weighted mean of all the inputs that it covers.
template <typename T>
DenseTensor Filtered(const PlaceContext& ctx, const DenseTensor& x, const InterpolateSpec& spec,
                     SpatialAxis along) {
  const int axis = spec.in.channels_last ? along : along + 1;
  DDim dims = x.dims();
  dims[axis] = spec.out.size[along];
  DenseTensor out(x.dtype(), dims);
  const AxisLines from(x.dims(), axis), to(dims, axis);
  const bool is_cubic = spec.method == Interpolation::kCubic;
  const float ratio = spec.ratio[along];
  const float stretch = std::max(ratio, 1.0F), reach = stretch * (is_cubic ? 2 : 1);
  const T* input = x.data<T>();
  T* output = ctx.Alloc<T>(&out);
  const auto filter = [=] SCULL_DEVICE(int64_t i) {
    const T* line = input + from.start(i / to.inner / to.length * to.inner + i % to.inner);
    const float centre = ratio * (static_cast<float>(i / to.inner % to.length) + 0.5F);
    const int64_t begin = std::max<int64_t>(std::llround(centre - reach), 0);
    const int64_t end = std::min<int64_t>(std::llround(centre + reach), from.length);
    T sum = 0, total = 0;
    for (int64_t k = begin; k < end; ++k) {
      const float distance = std::abs(static_cast<float>(k) + 0.5F - centre) / stretch;
      const T weight = FilterWeight(is_cubic, distance);
      sum += weight * line[k * from.inner];
      total += weight;
    }
    output[i] = total == 0 ? sum : sum / total;
  };
  ctx.Launch(out.numel(), filter, 10 * reach);
  return out;
}

template <typename T, typename Context>
void Antialias(const Context& ctx, const DenseTensor& x, const InterpolateSpec& spec,
               DenseTensor* out) {
  out->ShareBufferWith(Filtered<T>(ctx, Filtered<T>(ctx, x, spec, kWidth), spec, kHeight));
}

}  // namespace

SCULL_COMMON_KERNEL(nearest_interp_v2, Interpolate, SCULL_NUMBERS, uint8_t);
SCULL_COMMON_KERNEL(linear_interp_v2, Interpolate, SCULL_REALS, uint8_t);
SCULL_COMMON_KERNEL(bilinear_interp_v2, Interpolate, SCULL_REALS, uint8_t);
SCULL_COMMON_KERNEL(trilinear_interp_v2, Interpolate, SCULL_REALS, uint8_t);
SCULL_COMMON_KERNEL(bicubic_interp_v2, Interpolate, SCULL_REALS);
SCULL_COMMON_KERNEL(interp_antialias, Antialias, float);
SCULL_COMMON_KERNEL(nearest_interp, Interpolate, SCULL_REALS, uint8_t);
SCULL_COMMON_KERNEL(linear_interp, Interpolate, SCULL_REALS, uint8_t);
SCULL_COMMON_KERNEL(bilinear_interp, Interpolate, SCULL_REALS, uint8_t);
SCULL_COMMON_KERNEL(trilinear_interp, Interpolate, SCULL_REALS, uint8_t);
SCULL_COMMON_KERNEL(bicubic_interp, Interpolate, SCULL_REALS);

}  // namespace scull
