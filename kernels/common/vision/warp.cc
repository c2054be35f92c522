#include "ops/vision/warp.h"

#include <algorithm>
#include <cmath>

#include "kernels/common/gemm.h"

namespace scull {
namespace {

// The pixels around a point that lie inside the image, and their weights.
template <typename T>
struct Surroundings {
  // `point` is by SpatialAxis, and may hold any value.
  SCULL_DEVICE Surroundings(const Image& image, const T* point) {
    for (int axis = image.first_axis(); axis < 3; ++axis) {
      const int64_t length = image.size[axis];
      if (!(point[axis] > -1 && point[axis] < static_cast<T>(length))) count = 0;
      if (count == 0) return;
      const T below = std::floor(point[axis]);
      const T fraction = point[axis] - below;
      const int64_t low = std::min(static_cast<int64_t>(below), length - 1);
      const bool has_both = low >= 0 && low + 1 < length && fraction > 0;
      for (int i = 0; i < count; ++i) {
        if (has_both) {
          pixels[count + i] = pixels[i] * length + low + 1;
          weights[count + i] = weights[i] * fraction;
        }
        pixels[i] = pixels[i] * length + std::max<int64_t>(low, 0);
        weights[i] *= low < 0 ? fraction : 1 - fraction;
      }
      if (has_both) count *= 2;
    }
  }

  SCULL_DEVICE T Read(const T* plane) const {
    T sum = 0;
    for (int i = 0; i < count; ++i) sum += weights[i] * plane[pixels[i]];
    return sum;
  }

  int count = 1;
  int64_t pixels[8] = {0};
  T weights[8] = {1};
};

// From [-1, 1] to pixels.
template <typename T>
SCULL_DEVICE T Locate(const GridSampleSpec& spec, T coordinate, T length) {
  const T margin = spec.align_corners ? 0 : T(0.5);
  const T span = spec.align_corners ? length - 1 : length;
  T at = (coordinate + 1) * (span / 2) - margin;
  if (spec.padding == GridSampleSpec::Padding::kReflection) {
    const T folded = span > 0 ? std::fmod(std::abs(at + margin), 2 * span) : 0;
    at = std::min(folded, 2 * span - folded) - margin;
  }
  if (spec.padding != GridSampleSpec::Padding::kZeros) at = std::clamp<T>(at, 0, length - 1);
  return !spec.nearest ? at : spec.ties_to_even ? std::rint(at) : std::round(at);
}

template <typename T, typename Context>
void GridSample(const Context& ctx, const DenseTensor& x, const DenseTensor& grid,
                const GridSampleSpec& settings, DenseTensor* out) {
  const GridSampleSpec spec = settings;
  const T* input = x.data<T>();
  const T* points = grid.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const auto sample = [=] SCULL_DEVICE(int64_t i) {
    T point[3] = {};
    for (int k = 0; k < spec.in.spatial_rank; ++k) {
      point[kWidth - k] = Locate(spec, points[i * spec.in.spatial_rank + k],
                                 static_cast<T>(spec.in.size[kWidth - k]));
    }
    const Surroundings<T> around(spec.in, point);
    const int64_t n = i / spec.out.pixels();
    const T* plane = input + spec.in.Offset(n, 0);
    T* pixel = output + spec.out.Offset(n, 0) + i % spec.out.pixels();
    for (int64_t c = 0; c < spec.in.channels; ++c) {
      pixel[c * spec.out.pixels()] = around.Read(plane + c * spec.in.pixels());
    }
  };
  ctx.Launch(spec.out.batch * spec.out.pixels(), sample,
             static_cast<double>(30 + 4 * spec.in.channels));
}

template <typename T, typename Context>
void AffineGrid(const Context& ctx, const DenseTensor& theta, bool align_corners,
                DenseTensor* out) {
  const Image grid(out->dims(), true);
  const T* matrices = theta.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const auto transform = [=] SCULL_DEVICE(int64_t i) {
    const int rank = grid.spatial_rank;
    int64_t pixel = i / rank;
    const T* row = matrices + (pixel / grid.pixels() * rank + i % rank) * (rank + 1);
    T sum = row[rank];
    for (int k = 0; k < rank; ++k) {
      const int64_t length = grid.size[kWidth - k];
      const int64_t span = std::max<int64_t>(align_corners ? length - 1 : length, 1);
      sum += row[k] * static_cast<T>(2 * (pixel % length) + 1 - length) / static_cast<T>(span);
      pixel /= length;
    }
    output[i] = sum;
  };
  ctx.Launch(out->numel(), transform, 20);
}

// For one image: what each tap of each channel reads, as [channels, taps, output pixels].
template <typename T>
struct GatherMovedTaps {
  SCULL_DEVICE void operator()(int64_t i) const {
    const ConvSpec& conv = spec.conv;
    const int64_t pixels = conv.out.pixels();
    const int64_t pixel = i % pixels;
    const int64_t tap = i / pixels % conv.taps();
    const WindowAxis& down = conv.window[kHeight];
    const WindowAxis& across = conv.window[kWidth];
    const int64_t y = down.Start(pixel / conv.out.size[kWidth]) + tap / across.size * down.dilation;
    const int64_t x =
        across.Start(pixel % conv.out.size[kWidth]) + tap % across.size * across.dilation;
    const T* offset = offsets + 2 * (i - pixel) + pixel;
    const T point[] = {0, static_cast<T>(y) + offset[0], static_cast<T>(x) + offset[pixels]};
    const Surroundings<T> around(conv.in, point);
    const int64_t channels = conv.in.channels / spec.offset_groups;
    const int64_t first = i / pixels / conv.taps() * channels;
    for (int64_t c = first; c < first + channels; ++c) {
      taps[(c * conv.taps() + tap) * pixels + pixel] =
          around.Read(image + c * conv.in.pixels()) * (mask ? mask[i] : 1);
    }
  }

  DeformableConvSpec spec;
  const T* image;
  const T* offsets;
  const T* mask;
  T* taps;
};

template <typename T, typename Context>
void DeformableConv(const Context& ctx, const DenseTensor& input, const DenseTensor& offset,
                    const DenseTensor& filter, const DenseTensor* mask,
                    const DeformableConvSpec& spec, DenseTensor* out) {
  const ConvSpec& conv = spec.conv;
  const int64_t pixels = conv.out.pixels();
  const int64_t points = spec.offset_groups * conv.taps() * pixels;
  const int64_t depth = conv.in.channels / conv.groups * conv.taps();
  const int64_t group_size = conv.out.channels / conv.groups;
  DenseTensor gathered(input.dtype(), {conv.groups, depth, pixels});
  T* taps = ctx.template Alloc<T>(&gathered);
  T* output = ctx.template Alloc<T>(out);
  for (int64_t n = 0; n < conv.in.batch; ++n, output += conv.out.channels * pixels) {
    ctx.Launch(points,
               GatherMovedTaps<T>{spec, input.data<T>() + conv.in.Offset(n, 0),
                                  offset.data<T>() + 2 * n * points,
                                  mask ? mask->data<T>() + n * points : nullptr, taps},
               30 + 4.0 * conv.in.channels / spec.offset_groups);
    BatchedGemm<T>(ctx, {.batch = conv.groups,
                         .rows = group_size,
                         .depth = depth,
                         .columns = pixels,
                         .alpha = 1,
                         .a = {filter.data<T>(), depth, group_size * depth, false},
                         .b = {taps, pixels, depth * pixels, false},
                         .c = output});
  }
}

}  // namespace

SCULL_COMMON_KERNEL(grid_sampler, GridSample, SCULL_REALS);
SCULL_COMMON_KERNEL(affine_grid, AffineGrid, SCULL_REALS);
SCULL_COMMON_KERNEL(deformable_conv, DeformableConv, SCULL_REALS);

}  // namespace scull
