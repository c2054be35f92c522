#pragma once

// Any convolution, straight from its definition.

#include <algorithm>

#include "kernels/common/image_runs.h"
#include "ops/nn/conv.h"

namespace scull {

// The outputs along one axis that one tap of the filter reaches, and the inputs that they read.
struct Reach {
  int64_t first_out, first_in, count;
};

// The least i >= 0 with i * step >= bound.
SCULL_DEVICE inline int64_t StepsTo(int64_t bound, int64_t step) {
  return bound <= 0 ? 0 : step == 1 ? bound : (bound + step - 1) / step;
}

// Looks among outputs [begin, end).
SCULL_DEVICE inline Reach ReachOf(const ConvSpec& conv, int at, int64_t tap, int64_t begin,
                                  int64_t end) {
  const WindowAxis& axis = conv.window[at];
  const int64_t shift = tap * axis.dilation - axis.pad_before;
  const int64_t length = conv.in.size[at];
  if (conv.transposed) {
    const int64_t first = StepsTo(begin - shift, axis.stride);
    return {first * axis.stride + shift, first,
            std::min(length, StepsTo(end - shift, axis.stride)) - first};
  }
  const int64_t first = std::max(begin, StepsTo(-shift, axis.stride));
  return {first, first * axis.stride + shift,
          std::min(end, StepsTo(length - shift, axis.stride)) - first};
}

template <typename T>
SCULL_DEVICE void AddScaled(T* out, int64_t out_step, const T* in, int64_t in_step, T weight,
                            int64_t count) {
  if (out_step == 1 && in_step == 1) {
    for (int64_t i = 0; i < count; ++i) out[i] += weight * in[i];
  } else {
    for (int64_t i = 0; i < count; ++i) out[i * out_step] += weight * in[i * in_step];
  }
}

template <typename T>
struct ConvolveRun {
  SCULL_DEVICE void operator()(const ImageRun& run) const {
    T* row = output + conv.out.Offset(run.n, run.channel, run.z, run.y);
    for (int64_t x = run.begin; x < run.end; ++x) {
      row[x * conv.out.pixel_stride()] = bias ? bias[run.channel] : 0;
    }
    const SlidingWindow& window = conv.window;
    for (int64_t kz = 0; kz < window[kDepth].size; ++kz) {
      const Reach z = ReachOf(conv, kDepth, kz, run.z, run.z + 1);
      for (int64_t ky = 0; z.count > 0 && ky < window[kHeight].size; ++ky) {
        const Reach y = ReachOf(conv, kHeight, ky, run.y, run.y + 1);
        for (int64_t kx = 0; y.count > 0 && kx < window[kWidth].size; ++kx) {
          const Reach x = ReachOf(conv, kWidth, kx, run.begin, run.end);
          if (x.count <= 0) continue;
          AddTap(row + x.first_out * conv.out.pixel_stride(),
                 input + conv.in.Offset(run.n, 0, z.first_in, y.first_in, x.first_in), x.count,
                 run.channel, (kz * window[kHeight].size + ky) * window[kWidth].size + kx);
        }
      }
    }
  }

  // Adds what one tap takes from each input channel of the group.
  SCULL_DEVICE void AddTap(T* out, const T* in, int64_t count, int64_t channel, int64_t tap) const {
    const int64_t ins = conv.in.channels / conv.groups;
    const int64_t outs = conv.out.channels / conv.groups;
    const int64_t first = channel / outs * ins;
    const int64_t stride = conv.window[kWidth].stride;
    const int64_t out_step = conv.out.pixel_stride() * (conv.transposed ? stride : 1);
    const int64_t in_step = conv.in.pixel_stride() * (conv.transposed ? 1 : stride);
    const int64_t first_filter = conv.transposed ? first * outs + channel % outs : channel * ins;
    const T* weights = filter + first_filter * conv.taps() + tap;
    const int64_t weight_step = conv.taps() * (conv.transposed ? outs : 1);
    const int64_t channel_step = conv.in.channel_stride();
    for (int64_t c = 0; c < ins; ++c) {
      AddScaled(out, out_step, in + (first + c) * channel_step, in_step, weights[c * weight_step],
                count);
    }
  }

  ConvSpec conv;
  const T* input;
  const T* filter;
  const T* bias;
  T* output;
};

// `bias` may be null.
template <typename T, typename Context>
void ConvolveDirectly(const Context& ctx, const ConvSpec& conv, const T* input, const T* filter,
                      const T* bias, T* output) {
  const double cost = conv.Flops() / static_cast<double>(conv.out.dims().Product()) / 4;
  LaunchRuns(ctx, conv.out, cost, ConvolveRun<T>{conv, input, filter, bias, output});
}

template <typename T, typename Context>
void DirectConv(const Context& ctx, const DenseTensor& input, const DenseTensor& filter,
                const DenseTensor* bias, const ConvSpec& conv, DenseTensor* output) {
  ConvolveDirectly(ctx, conv, input.data<T>(), filter.data<T>(), bias ? bias->data<T>() : nullptr,
                   ctx.template Alloc<T>(output));
}

}  // namespace scull
