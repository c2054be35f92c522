#include "ops/nn/norm.h"

#include <cmath>

#include "kernels/common/moments.h"

namespace scull {
namespace {

template <typename T>
const T* ElementsOrNull(const DenseTensor* tensor) {
  return tensor ? tensor->data<T>() : nullptr;
}

template <typename T>
void Standardise(const PlaceContext& ctx, const DenseTensor& x, const DenseTensor* scale,
                 const DenseTensor* bias, const DenseTensor& mean, const DenseTensor& variance,
                 const NormSpec& spec, DenseTensor* y) {
  DenseTensor inverse_deviation(x.dtype(), spec.statistics);
  T* factor = ctx.Alloc<T>(&inverse_deviation);
  const T* spread = variance.data<T>();
  const auto epsilon = static_cast<T>(spec.epsilon);
  ctx.Launch(variance.numel(),
             [=] SCULL_DEVICE(int64_t i) { factor[i] = 1 / std::sqrt(spread[i] + epsilon); });

  const T* input = x.data<T>();
  const T* centre = mean.data<T>();
  const T* gain = ElementsOrNull<T>(scale);
  const T* shift = ElementsOrNull<T>(bias);
  T* output = ctx.Alloc<T>(y);
  const StridedSpace<2> space(spec.view, {BroadcastStrides(spec.statistics, spec.view),
                                          BroadcastStrides(spec.affine, spec.view)});
  LaunchStrided(ctx, space, [=] SCULL_DEVICE(int64_t i, const Offsets<2>& at) {
    const T standard = (input[i] - centre[at[0]]) * factor[at[0]];
    output[i] = standard * (gain ? gain[at[1]] : 1) + (shift ? shift[at[1]] : 0);
  });
}

template <typename T, typename Context>
void Normalise(const Context& ctx, const DenseTensor& x, const DenseTensor* scale,
               const DenseTensor* bias, const NormSpec& spec, DenseTensor* y) {
  DenseTensor mean(x.dtype(), spec.statistics), variance(x.dtype(), spec.statistics);
  Moments(ctx, x, ReduceWalk(spec.view, spec.statistics), spec.centres, &mean, &variance);
  Standardise<T>(ctx, x, scale, bias, mean, variance, spec, y);
}

struct BatchNormSpec : NormSpec {
  explicit BatchNormSpec(const ExecutionContext& context)
      : NormSpec(context), measures(UsesBatchStatistics(context)) {}
  bool measures;
};

template <typename T, typename Context>
void BatchNorm(const Context& ctx, const DenseTensor& x, const DenseTensor* scale,
               const DenseTensor* bias, const DenseTensor& mean, const DenseTensor& variance,
               const BatchNormSpec& spec, DenseTensor* y) {
  if (spec.measures) return Normalise<T>(ctx, x, scale, bias, spec, y);
  Standardise<T>(ctx, x, scale, bias, mean, variance, spec, y);
}

template <typename T, typename Context>
void AffineChannel(const Context& ctx, const DenseTensor& x, const DenseTensor& scale,
                   const DenseTensor& bias, const NormSpec& spec, DenseTensor* out) {
  const T* input = x.data<T>();
  const T* gain = scale.data<T>();
  const T* shift = bias.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const StridedSpace<1> space(spec.view, {BroadcastStrides(spec.affine, spec.view)});
  LaunchStrided(ctx, space, [=] SCULL_DEVICE(int64_t i, const Offsets<1>& at) {
    output[i] = input[i] * gain[at[0]] + shift[at[0]];
  });
}

template <typename T, typename Context>
void UnitLength(const Context& ctx, const DenseTensor& x, int axis, double epsilon,
                DenseTensor* out, DenseTensor* norm) {
  const AxisLines lines(x.dims(), axis);
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  T* lengths = ctx.template Alloc<T>(norm);
  const auto normalise = [=] SCULL_DEVICE(int64_t line) {
    const int64_t start = lines.start(line), end = start + lines.length * lines.inner;
    double squares = epsilon;
    for (int64_t i = start; i < end; i += lines.inner) squares += input[i] * input[i];
    const T length = lengths[line] = static_cast<T>(std::sqrt(squares));
    for (int64_t i = start; i < end; i += lines.inner) output[i] = input[i] / length;
  };
  ctx.Launch(lines.count(), normalise, 3 * static_cast<double>(lines.length));
}

template <typename T, typename Context>
void LocalResponseNorm(const Context& ctx, const DenseTensor& x, int n, double k, double alpha,
                       double beta, std::string_view layout, DenseTensor* out) {
  const AxisLines lines(x.dims(), layout == "NHWC" ? 3 : 1);
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const auto normalise = [=] SCULL_DEVICE(int64_t i) {
    const int64_t channel = i / lines.inner % lines.length, first = channel - (n - 1) / 2;
    double squares = 0;
    for (int64_t c = first < 0 ? 0 : first; c < first + n && c < lines.length; ++c) {
      const T neighbour = input[i + (c - channel) * lines.inner];
      squares += neighbour * neighbour;
    }
    output[i] = input[i] * std::pow(static_cast<T>(k + alpha * squares), static_cast<T>(-beta));
  };
  ctx.Launch(x.numel(), normalise, 25);
}

}  // namespace

SCULL_COMMON_KERNEL(batch_norm, BatchNorm, SCULL_REALS);
SCULL_COMMON_KERNEL(layer_norm, Normalise, SCULL_REALS);
SCULL_COMMON_KERNEL(rms_norm, Normalise, SCULL_REALS);
SCULL_COMMON_KERNEL(group_norm, Normalise, SCULL_REALS);
SCULL_COMMON_KERNEL(instance_norm, Normalise, SCULL_REALS);
SCULL_COMMON_KERNEL(affine_channel, AffineChannel, SCULL_REALS);
SCULL_COMMON_KERNEL(norm, UnitLength, SCULL_REALS);
SCULL_COMMON_KERNEL(lrn, LocalResponseNorm, SCULL_REALS);

}  // namespace scull
