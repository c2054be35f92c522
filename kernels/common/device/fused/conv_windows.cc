// The methods that visit each tap of each window.

#include <cmath>

#include "kernels/common/device/fused/conv_methods.h"
#include "kernels/common/device/product.h"

namespace scull {
namespace {

// The input position that a tap joins to that output position, or -1.
SCULL_DEVICE int64_t SourceOf(const ConvSpec& conv, int at, int64_t position, int tap) {
  const WindowAxis& axis = conv.window[at];
  int64_t source = axis.Start(position) + tap * axis.dilation;
  if (conv.transposed) {
    const int64_t reach = position + axis.pad_before - tap * axis.dilation;
    source = reach >= 0 && reach % axis.stride == 0 ? reach / axis.stride : -1;
  }
  return source < conv.in.size[at] ? source : -1;
}

// Calls `visit(tap, pixel)` for each pixel of an input image that reaches this output.
template <typename Visitor>
SCULL_DEVICE void ForEachTap(const ConvSpec& conv, const PixelChannel& at, const Visitor& visit) {
  const auto rows = static_cast<int>(conv.window[kHeight].size);
  const auto columns = static_cast<int>(conv.window[kWidth].size);
  for (int row = 0; row < rows; ++row) {
    const int64_t y = SourceOf(conv, kHeight, at.y, row);
    for (int column = 0; y >= 0 && column < columns; ++column) {
      const int64_t x = SourceOf(conv, kWidth, at.x, column);
      if (x >= 0) visit(int64_t{row} * columns + column, y * conv.in.size[kWidth] + x);
    }
  }
}

SCULL_DEVICE PixelChannel LocateOutput(const ConvSpec& conv, int64_t i) {
  return {i, conv.out.size[kHeight], conv.out.size[kWidth], conv.out.channels};
}

// In a depthwise convolution each lane reads a channel of its own. Otherwise all read the same.
template <bool kIsDepthwise>
struct ConvolvePixel : ConvJob {
  template <int N>
  SCULL_DEVICE void Run(int64_t i) const {
    const PixelChannel at = LocateOutput(conv, i);
    const int64_t first_in = kIsDepthwise ? at.channel : at.channel / outs * ins;
    const int64_t image = conv.in.Offset(at.n, first_in);
    const int64_t pixel_step = conv.in.pixel_stride(), channel_step = conv.in.channel_stride();
    Lanes<N> sums{};
    ForEachTap(conv, at, [&](int64_t tap, int64_t pixel) {
      int64_t source = image + pixel * pixel_step;
      int64_t weight = at.channel * steps.out + tap * steps.tap;
      for (int c = 0; c < (kIsDepthwise ? 1 : ins);
           ++c, source += channel_step, weight += steps.in) {
        const Lanes<N> x = input.Load<N>(source, kIsDepthwise), w = filter.Load<N>(weight);
        for (int k = 0; k < N; ++k) sums[k] = std::fma(x[k], w[k], sums[k]);
      }
    });
    output.Store<N>(i, epilogue.Apply<N>(sums, i, at.channel));
  }

  int64_t ins, outs;  // of a group
};

// A row is as long as one of the filter's, and ends with zeros like it.
struct CopyPatches {
  SCULL_DEVICE void operator()(int64_t i) const {
    const PixelChannel at(4 * i + first_row * length, conv.out.size[kHeight], conv.out.size[kWidth],
                          length);
    const WindowAxis &ys = conv.window[kHeight], &xs = conv.window[kWidth];
    const int64_t tap = at.channel / conv.in.channels;
    int64_t channel = at.channel - tap * conv.in.channels, row = tap / xs.size;
    int64_t column = tap - row * xs.size;
    const auto locate = [&] {
      const int64_t y = ys.Start(at.y) + row * ys.dilation,
                    x = xs.Start(at.x) + column * xs.dilation;
      const bool is_inside = row < ys.size && y >= 0 && y < conv.in.size[kHeight] && x >= 0 &&
                             x < conv.in.size[kWidth];
      return is_inside ? conv.in.Offset(at.n, 0, 0, y, x) : -1;
    };
    Lanes<4> lanes{};
    int64_t pixel = locate();
    if (reads_fours) {
      if (pixel >= 0) lanes = input.Load<4>(pixel + channel);
    } else {
      for (float& lane : lanes) {
        if (pixel >= 0) lane = input[pixel + channel * conv.in.channel_stride()];
        if (++channel < conv.in.channels) continue;
        channel = 0;
        if (++column == xs.size) column = 0, ++row;
        pixel = locate();
      }
    }
    patches.Store<4>(4 * i, lanes);
  }

  ConvSpec conv;
  int64_t first_row, length;
  bool reads_fours;
  Floats input;
  FloatOutput patches;
};

struct GatherShares : ConvJob {
  template <int N>
  SCULL_DEVICE void Run(int64_t i) const {
    const PixelChannel at = LocateOutput(conv, i);
    Lanes<N> sums{};
    ForEachTap(conv, at, [&](int64_t tap, int64_t pixel) {
      const int64_t row = at.n * conv.in.pixels() + pixel;
      const Lanes<N> share = shares.Load<N>(row * steps.in + tap * steps.tap + at.channel);
      for (int k = 0; k < N; ++k) sums[k] += share[k];
    });
    output.Store<N>(i, epilogue.Apply<N>(sums, i, at.channel));
  }

  Floats shares;
};

bool IsItsOwnPatches(const ConvJob& job) {
  const ConvSpec& conv = job.conv;
  const auto moves = [](const WindowAxis& axis) { return axis.stride > 1 || axis.pad_before > 0; };
  return conv.taps() == 1 && conv.in.channels_last && conv.in.size == conv.out.size &&
         std::ranges::none_of(conv.window, moves) && job.input.dtype() == job.filter.dtype();
}

}  // namespace

void ConvolveByThreads(const PlaceContext& ctx, const ConvJob& job) {
  const ConvSpec& conv = job.conv;
  const int64_t ins = conv.in.channels / conv.groups, outs = conv.out.channels / conv.groups;
  const int64_t count = conv.out.dims().Product();
  const bool has_fours =
      job.steps.out == 1 && SuitsFours(conv.out.channels, job.filter, job.epilogue);
  if (ins == 1 && outs == 1 && conv.in.channels_last) {
    return LaunchLanes(ctx, count, has_fours && job.input.is_aligned_for_four(),
                       ConvolvePixel<true>{job, ins, outs});
  }
  LaunchLanes(ctx, count, has_fours && outs % 4 == 0, ConvolvePixel<false>{job, ins, outs});
}

void ConvolveByPatches(const PlaceContext& ctx, const ConvJob& job) {
  constexpr int64_t kMostElements = 32 << 20;  // of patches at a time
  const ConvSpec& conv = job.conv;
  const int64_t rows = conv.out.batch * conv.out.pixels(), outs = conv.out.channels;
  const int64_t length = job.steps.out, ins = conv.in.channels;
  const FloatProduct::Matrices filter{job.filter, length, 0, true};
  if (IsItsOwnPatches(job)) {
    return Multiply(ctx, {1, rows, ins, outs, 1, {job.input, ins}, filter, job.output},
                    job.epilogue);
  }
  const int64_t most = std::min(rows, (kMostElements / length / 8 + 1) * 8);
  DenseTensor room(job.filter.dtype(), {most, length});
  const FloatOutput patches(ctx, &room);
  const bool reads_fours = conv.in.channels_last && SuitsFours(ins, job.input);
  for (int64_t first = 0; first < rows; first += most) {
    const int64_t count = std::min(most, rows - first);
    ctx.Launch(count * length / 4,
               CopyPatches{conv, first, length, reads_fours, job.input, patches});
    Multiply(ctx,
             {1, count, length, outs, 1, {patches, length}, filter, job.output.From(first * outs)},
             job.epilogue.From(first * outs));
  }
}

void ConvolveBySpreading(const PlaceContext& ctx, const ConvJob& job) {
  const ConvSpec& conv = job.conv;
  const int64_t rows = conv.in.batch * conv.in.pixels(), ins = conv.in.channels;
  DenseTensor room(DataType::kFloat32, {rows, job.steps.in});
  const FloatOutput shares(ctx, &room);
  Multiply(ctx,
           {1, rows, ins, job.steps.in, 1, {job.input, ins}, {job.filter, job.steps.in}, shares});
  LaunchLanes(ctx, conv.out.dims().Product(), SuitsFours(conv.out.channels, job.epilogue),
              GatherShares{job, shares});
}

}  // namespace scull
