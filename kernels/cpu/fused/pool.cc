#include "kernels/cpu/simd/pool.h"
#include "kernels/cpu/fused/tuned.h"
#include "ops/nn/pool.h"

namespace scull::tuned {
namespace {

struct PoolPlan : PoolSpec {
  explicit PoolPlan(const ExecutionContext& context)
      : PoolSpec(context, Image(context.GetInputDim("X"), true)) {}

  simd::PoolSpan SpanAt(int axis, int64_t i) const {
    const auto [begin, end, divisor] = Span(axis, i);
    return {begin, end, divisor};
  }
  bool CoversAxis(int axis) const {
    const auto [begin, end, divisor] = Span(axis, 0);
    return out.size[axis] == 1 && end - begin == in.size[axis] && divisor == in.size[axis];
  }
};

// Sums fixed runs of pixels and then the sums, so the result does not depend on the threads.
void MeanOfImages(const CPUContext& ctx, const float* input, int64_t batch, int64_t pixels,
                  int64_t channels, float* output) {
  const int64_t run = std::max<int64_t>(64, 32768 / channels), runs = simd::CeilDiv(pixels, run);
  const Temporary partial(ctx, {runs > 1 ? batch * runs : 0, channels});
  float* sums = runs > 1 ? partial.data() : output;
  const double cost = static_cast<double>(std::min(run, pixels) * channels) * kNanosPerElement / 2;
  ctx.ParallelFor(batch * runs, cost, [&](int64_t begin, int64_t end, int) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t first = i % runs * run;
      simd::SumRows(input + (i / runs * pixels + first) * channels, std::min(run, pixels - first),
                    channels, 1 / static_cast<float>(pixels), sums + i * channels);
    }
  });
  for (int64_t image = 0; runs > 1 && image < batch; ++image) {
    simd::SumRows(sums + image * runs * channels, runs, channels, 1, output + image * channels);
  }
}

template <typename T, typename Context>
void Pool(const Context& ctx, const DenseTensor& x, const PoolPlan& plan, DenseTensor* out) {
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const int64_t batch = plan.in.batch, channels = plan.in.channels;
  if (!plan.is_max && plan.CoversAxis(kHeight) && plan.CoversAxis(kWidth)) {
    return MeanOfImages(ctx, input, batch, plan.in.pixels(), channels, output);
  }
  const int64_t height = plan.out.size[kHeight], width = plan.out.size[kWidth];
  const Temporary table(ctx, {width, sizeof(simd::PoolSpan) / sizeof(float)});
  auto* columns = reinterpret_cast<simd::PoolSpan*>(table.data());
  for (int64_t i = 0; i < width; ++i) columns[i] = plan.SpanAt(kWidth, i);
  const double cost = kNanosPerElement * static_cast<double>(x.numel() + out->numel());
  ctx.ParallelFor(batch * height, cost / (batch * height), [&](int64_t begin, int64_t end, int) {
    for (int64_t line = begin; line < end; ++line) {
      simd::Pool({input + plan.in.Offset(line / height, 0), plan.in.size[kWidth], channels,
                  plan.SpanAt(kHeight, line % height), columns, width, plan.is_max,
                  output + line * width * channels});
    }
  });
}

}  // namespace

SCULL_TUNED_KERNEL(_pool2d, Pool);

}  // namespace scull::tuned
