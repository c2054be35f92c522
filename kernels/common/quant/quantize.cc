#include "ops/quant/quantize.h"

#include <algorithm>
#include <cmath>

#include "kernels/common/place.h"

namespace scull {
namespace {

// Calls `functor(i, channel)` for every element.
template <typename Functor>
struct WithChannel {
  SCULL_DEVICE void operator()(int64_t i) const {
    functor(i, layout.channels == 1 ? 0 : i / layout.inner % layout.channels);
  }
  ScaleLayout layout;
  Functor functor;
};

template <typename Context, typename Functor>
void LaunchByChannel(const Context& ctx, const ScaleLayout& layout, const Functor& functor) {
  if constexpr (kIsCpu<Context>) {  // a core does better to divide once a run than each time
    const int64_t channels = layout.channels, inner = layout.inner;
    const int64_t run = std::max<int64_t>(inner == 1 ? channels : inner, 1);
    const auto along_run = [=](int64_t i) {
      const int64_t first = i * run, channel = i % channels;
      const Functor own = functor;  // which no store can change, so the loops vectorise
      if (inner == 1) {
        for (int64_t k = 0; k < run; ++k) own(first + k, k);
      } else {
        for (int64_t k = 0; k < run; ++k) own(first + k, channel);
      }
    };
    if (channels > 1)
      return ctx.Launch(layout.outer * channels * inner / run, along_run, static_cast<double>(run));
    ctx.Launch(layout.outer * inner, [=](int64_t i) { functor(i, 0); });
  } else {
    ctx.Launch(layout.outer * layout.channels * layout.inner, WithChannel<Functor>{layout, functor},
               3);
  }
}

// std::round and std::rint are calls on CPUs without SSE4. These are exact for |x| < 2^22.
SCULL_DEVICE float RoundTiesToEven(float x) { return (x + 0x1.8p23F) - 0x1.8p23F; }
SCULL_DEVICE float RoundTiesAway(float x) {
  const float even = RoundTiesToEven(x);
  const float half = std::copysign(0.5F, x);
  return x - even == half ? x + half : even;
}

template <typename T, typename Context>
void Quantize(const Context& ctx, const DenseTensor& x, const DenseTensor& scale,
              const QuantizeSpec& settings, DenseTensor* out) {
  const QuantizeSpec spec = settings;
  if (spec.only_observes) return out->ShareBufferWith(x);
  const T* input = x.data<T>();
  const T* scales = scale.data<T>();
  T* output = ctx.template Alloc<T>(out);
  LaunchByChannel(ctx, spec.layout, [=] SCULL_DEVICE(int64_t i, int64_t channel) {
    const T top = scales[channel];
    const T levels_per_unit = spec.highest * (1 / (top <= 1e-30F ? top + 1e-6F : top));
    const T held = spec.ties_to_even ? input[i] : std::min(std::max(input[i], -top), top);
    const T exact = std::min(std::max(held * levels_per_unit, spec.lowest), spec.highest);
    const T level = spec.ties_to_even ? RoundTiesToEven(exact) : RoundTiesAway(exact);
    output[i] = spec.dequantizes ? level * top / spec.highest : level;
  });
}

// Two steps, so that a tensor with a single scale is not searched by a single thread.
template <typename T, typename Context>
void FindLargestMagnitudes(const Context& ctx, const DenseTensor& x, ScaleLayout layout,
                           DenseTensor* magnitudes) {
  const int64_t parts = std::clamp<int64_t>(layout.inner / 256, 1, 256);
  DenseTensor scratch(x.dtype(), {layout.channels, parts});
  const T* input = x.data<T>();
  T* partial = ctx.template Alloc<T>(&scratch);
  T* output = ctx.template Alloc<T>(magnitudes);
  const auto search_part = [=] SCULL_DEVICE(int64_t i) {
    const int64_t begin = i % parts * layout.inner / parts;
    const int64_t end = (i % parts + 1) * layout.inner / parts;
    T largest = 0;
    for (int64_t outer = 0; begin < end && outer < layout.outer; ++outer) {
      const T* row = input + (outer * layout.channels + i / parts) * layout.inner;
      for (int64_t k = begin; k < end; ++k) largest = std::max(largest, std::abs(row[k]));
    }
    partial[i] = largest;
  };
  ctx.Launch(scratch.numel(), search_part,
             static_cast<double>(layout.outer * layout.inner) / parts);
  ctx.Launch(layout.channels, [=] SCULL_DEVICE(int64_t i) {
    output[i] = *std::max_element(partial + i * parts, partial + (i + 1) * parts);
  });
}

template <typename T, typename Context>
void MeasureAndQuantize(const Context& ctx, const DenseTensor& x, const QuantizeSpec& spec,
                        DenseTensor* out, DenseTensor* out_scale) {
  FindLargestMagnitudes<T>(ctx, x, spec.layout, out_scale);
  Quantize<T>(ctx, x, *out_scale, spec, out);
}

template <typename T, typename Context>
void MeasureAndRound(const Context& ctx, const DenseTensor& x, const QuantizeSpec& spec,
                     DenseTensor* out) {
  DenseTensor scale(x.dtype(), {spec.layout.channels});
  MeasureAndQuantize<T>(ctx, x, spec, out, &scale);
}

template <typename T, typename Context>
void QuantizeByAverage(const Context& ctx, const DenseTensor& x, const DenseTensor& scale,
                       VariableList, VariableList, const QuantizeSpec& spec, DenseTensor* out) {
  Quantize<T>(ctx, x, scale, spec, out);
}

template <typename T, typename Context>
void QuantizeByRange(const Context& ctx, const DenseTensor& x, const DenseTensor& scale,
                     VariableList, const QuantizeSpec& spec, DenseTensor* out) {
  Quantize<T>(ctx, x, scale, spec, out);
}

template <typename T, typename Context>
void QuantizeLinear(const Context& ctx, const DenseTensor& x, const DenseTensor& scale,
                    const DenseTensor*, VariableList, VariableList, const QuantizeSpec& spec,
                    DenseTensor* out) {
  Quantize<T>(ctx, x, scale, spec, out);
}

template <typename T, typename Context>
void Observe(const Context&, const DenseTensor& x, VariableList, VariableList, DenseTensor* out) {
  out->ShareBufferWith(x);
}

template <typename T, typename Context>
void Rescale(const Context& ctx, const DenseTensor& x, const float* scales, const float* second,
             const DequantizeSpec& spec, DenseTensor* out) {
  const T* input = x.data<T>();
  float* output = ctx.template Alloc<float>(out);
  const auto range = spec.range;
  if (spec.only_observes) {
    ctx.Launch(x.numel(),
               [=] SCULL_DEVICE(int64_t i) { output[i] = static_cast<float>(input[i]); });
  } else if (second) {
    LaunchByChannel(ctx, spec.layout, [=] SCULL_DEVICE(int64_t i, int64_t channel) {
      output[i] = static_cast<float>(input[i]) * scales[channel] * *second / range;
    });
  } else {
    LaunchByChannel(ctx, spec.layout, [=] SCULL_DEVICE(int64_t i, int64_t channel) {
      output[i] = static_cast<float>(input[i]) * scales[channel] / range;
    });
  }
}

template <typename T, typename Context>
void Dequantize(const Context& ctx, const DenseTensor& x, const DenseTensor& scale,
                const DequantizeSpec& spec, DenseTensor* out) {
  Rescale<T>(ctx, x, scale.data<float>(), nullptr, spec, out);
}

template <typename T, typename Context>
void DequantizeByChannel(const Context& ctx, const DenseTensor& x, InputList scales,
                         const DequantizeSpec& spec, DenseTensor* out) {
  const float* second = scales.size() == 2 ? scales[1].data<float>() : nullptr;
  Rescale<T>(ctx, x, scales[0].data<float>(), second, spec, out);
}

template <typename T, typename Context>
void DequantizeLinear(const Context& ctx, const DenseTensor& x, const DenseTensor& scale,
                      const DenseTensor*, VariableList, VariableList, const DequantizeSpec& spec,
                      DenseTensor* out) {
  Dequantize<T>(ctx, x, scale, spec, out);
}

}  // namespace

SCULL_COMMON_KERNEL(fake_quantize_abs_max, MeasureAndQuantize, float);
SCULL_COMMON_KERNEL(fake_channel_wise_quantize_abs_max, MeasureAndQuantize, float);
SCULL_COMMON_KERNEL(fake_quantize_dequantize_abs_max, MeasureAndRound, float);
SCULL_COMMON_KERNEL(fake_channel_wise_quantize_dequantize_abs_max, MeasureAndRound, float);
SCULL_COMMON_KERNEL(fake_quantize_moving_average_abs_max, QuantizeByAverage, float);
SCULL_COMMON_KERNEL(fake_quantize_dequantize_moving_average_abs_max, QuantizeByAverage, float);
SCULL_COMMON_KERNEL(fake_quantize_range_abs_max, QuantizeByRange, float);
SCULL_COMMON_KERNEL(quantize_linear, QuantizeLinear, float);
SCULL_COMMON_KERNEL(moving_average_abs_max_scale, Observe, float);
SCULL_COMMON_KERNEL(fake_dequantize_max_abs, Dequantize, float, int8_t, int16_t);
SCULL_COMMON_KERNEL(dequantize_abs_max, Dequantize, int8_t, int16_t);
SCULL_COMMON_KERNEL(fake_channel_wise_dequantize_max_abs, DequantizeByChannel, float, int8_t,
                    int16_t);
SCULL_COMMON_KERNEL(dequantize_linear, DequantizeLinear, float, int8_t, int16_t);

}  // namespace scull
