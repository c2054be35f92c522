// Interpolation, and the sums and concatenations that enlarge images as they read them.

#include "kernels/cpu/fused/tuned.h"
#include "ops/vision/interpolate.h"

namespace scull::tuned {
namespace {

struct ResizePlan : InterpolateSpec {
  explicit ResizePlan(const ExecutionContext& context)
      : InterpolateSpec(context, Image(context.GetInputDim("X"), !context.Attr<bool>("is_planar")),
                        context.Attr<bool>("steps_by_scale")) {}

  simd::Between Source(int axis, int64_t i) const {
    const InterpolationTaps taps = Taps(axis, i);
    return {taps.index[0], taps.index[taps.count - 1], taps.weight[1]};
  }
};

float Mixed(float first, float second, float fraction) {
  return first * (1 - fraction) + second * fraction;
}

// Vectors cannot run along one channel, so rows are stretched first, each once, and then mixed.
void ResizePlanes(const CPUContext& ctx, const ResizePlan& plan, const float* input,
                  const simd::Between* columns, float* output) {
  const int64_t height = plan.out.size[kHeight], width = plan.out.size[kWidth];
  const Temporary scratch(ctx, {ctx.threads(), 2, width});
  const auto run = [&](int64_t begin, int64_t end, int worker) {
    int64_t held[2] = {-1, -1};
    const auto stretched = [&](int64_t line) {
      float* row = scratch.data() + (2 * worker + line % 2) * width;
      const float* source = input + line * plan.in.size[kWidth];
      if (std::exchange(held[line % 2], line) == line) return row;
      for (int64_t i = 0; i < width; ++i) {
        const auto [first, second, fraction] = columns[i];
        row[i] = first == second ? source[first] : Mixed(source[first], source[second], fraction);
      }
      return row;
    };
    for (int64_t line = begin; line < end; ++line) {
      const auto [first, second, fraction] = plan.Source(kHeight, line % height);
      const int64_t top = line / height * plan.in.size[kHeight];
      const float *above = stretched(top + first), *below = stretched(top + second);
      float* out = output + line * width;
      if (first == second) std::copy_n(above, width, out);
      for (int64_t i = 0; first != second && i < width; ++i)
        out[i] = Mixed(above[i], below[i], fraction);
    }
  };
  ctx.ParallelFor(plan.in.batch * plan.in.channels * height, static_cast<double>(width), run);
}

template <typename T, typename Context>
void Resize(const Context& ctx, const DenseTensor& x, const ResizePlan& plan, DenseTensor* out) {
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const int64_t height = plan.out.size[kHeight], width = plan.out.size[kWidth];
  const int64_t channels = plan.in.channels;
  const Temporary table(ctx, {width, sizeof(simd::Between) / sizeof(float)});
  auto* columns = reinterpret_cast<simd::Between*>(table.data());
  for (int64_t i = 0; i < width; ++i) columns[i] = plan.Source(kWidth, i);
  if (channels == 1 || !plan.in.channels_last)
    return ResizePlanes(ctx, plan, input, columns, output);
  ctx.ParallelFor(plan.in.batch * height, 2 * kNanosPerElement * width * (channels + 8),
                  [&](int64_t begin, int64_t end, int) {
                    for (int64_t line = begin; line < end; ++line) {
                      simd::Resize({input + plan.in.Offset(line / height, 0), plan.in.size[kWidth],
                                    channels, plan.Source(kHeight, line % height), columns, width,
                                    output + line * width * channels});
                    }
                  });
}

struct UpsampleSpec {
  explicit UpsampleSpec(const ExecutionContext& context)
      : factor(context.Attr<int64_t>("factor")) {}
  int64_t factor;
};

// Writes `small`, enlarged, into images whose pixels are `out_stride` floats apart.
void UpsampleRows(const DenseTensor& small, int64_t factor, int64_t begin, int64_t end,
                  const float* base, const float* gates, float* out, int64_t out_stride) {
  const int64_t height = small.dims()[1], width = small.dims()[2], channels = small.dims()[3];
  for (int64_t line = begin; line < end; ++line) {
    const int64_t at = line * width * factor * out_stride;
    simd::Upsample({small.data<float>() + line / factor * width * channels, width, factor, channels,
                    base ? base + at : nullptr,
                    gates ? gates + line / factor / height * channels : nullptr, out + at,
                    out_stride});
  }
}

template <typename T, typename Context>
void UpsampleAdd(const Context& ctx, const DenseTensor& x, const DenseTensor& base,
                 const DenseTensor* gate, const InPlace<UpsampleSpec>& spec, DenseTensor* out) {
  const int64_t factor = spec.factor;
  T* output = spec.Alloc(ctx, out);
  const DDim large = {x.dims()[0], x.dims()[1] * factor, x.dims()[2] * factor, x.dims()[3]};
  const auto upsample = [&](const float* onto, const float* gates, float* target) {
    ctx.ParallelFor(large[0] * large[1], 2 * kNanosPerElement * large[2] * large[3],
                    [&](int64_t begin, int64_t end, int) {
                      UpsampleRows(x, factor, begin, end, onto, gates, target, large[3]);
                    });
  };
  if (base.dims() == large && (!gate || gate->dims() == DDim{large[0], 1, 1, large[3]})) {
    return upsample(base.data<T>(), DataOrNull(gate), output);
  }
  const Temporary enlarged(ctx, large);
  upsample(nullptr, nullptr, enlarged.data());
  if (gate) {
    Broadcast(ctx, simd::BinaryOp::kMultiply, ShapedOf(base), ShapedOf(*gate), {}, output,
              out->dims());
  }
  Broadcast(ctx, simd::BinaryOp::kAdd, gate ? ShapedOf(*out) : ShapedOf(base),
            {enlarged.data(), large}, {}, output, out->dims());
}

template <typename T, typename Context>
void UpsampleConcat(const Context& ctx, InputList parts, Ints factors, DenseTensor* out) {
  T* output = ctx.template Alloc<T>(out);
  const DDim& dims = out->dims();
  ctx.ParallelFor(dims[0] * dims[1], 2 * kNanosPerElement * dims[2] * dims[3],
                  [&](int64_t begin, int64_t end, int) {
                    for (int64_t line = begin; line < end; ++line) {
                      T* target = output;
                      for (size_t i = 0; i < parts.size(); target += parts[i++].dims()[3]) {
                        UpsampleRows(parts[i], factors[i], line, line + 1, nullptr, nullptr, target,
                                     dims[3]);
                      }
                    }
                  });
}

}  // namespace

SCULL_TUNED_KERNEL(_resize, Resize);
SCULL_TUNED_KERNEL(_upsample_add, UpsampleAdd);
SCULL_TUNED_KERNEL(_upsample_concat, UpsampleConcat);

}  // namespace scull::tuned
