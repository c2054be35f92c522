// Softmax and layer norm. A team takes a row, which stays in the cache from one pass to the next.

#include <cmath>
#include <functional>

#include "kernels/common/device/floats.h"
#include "ops/math/reduce.h"

namespace scull {
namespace {

// Passes over a NaN in y.
struct HigherFloat {
  SCULL_DEVICE float operator()(float x, float y) const { return y > x ? y : x; }
};

struct SoftmaxOfRow {
  template <int N, typename Team>
  SCULL_DEVICE void Run(int64_t line, const Team& team) const {
    const int64_t start = lines.start(line), end = start + lines.length * lines.inner;
    const int64_t first = start + team.rank * N * lines.inner, step = team.size * N * lines.inner;
    float peak = -INFINITY, sum = 0;
    for (int64_t i = first; i < end; i += step) {
      for (const float x : input.Load<N>(i)) peak = HigherFloat()(peak, x);
    }
    peak = team.Reduce(peak, HigherFloat());
    for (int64_t i = first; i < end; i += step) {
      for (const float x : input.Load<N>(i)) sum += std::exp(x - peak);
    }
    const float share = 1 / team.Reduce(sum, std::plus<float>());
    for (int64_t i = first; i < end; i += step) {
      Lanes<N> lanes = input.Load<N>(i);
      for (float& x : lanes) x = std::exp(x - peak) * share;
      output.Store<N>(i, lanes);
    }
  }

  AxisLines lines;
  Floats input;
  FloatOutput output;
};

void FusedSoftmax(const PlaceContext& ctx, const DenseTensor& x, const ExecutionContext& op,
                  DenseTensor* out) {
  const AxisLines lines(x.dims(), op.Attr<int>("axis"));
  const SoftmaxOfRow softmax{lines, Floats(x), FloatOutput(ctx, out)};
  LaunchTeamsInLanes(ctx, lines.count(), lines.length,
                     lines.inner == 1 && SuitsFours(lines.length, softmax.input), softmax);
}

struct NormOfRow {
  template <int N, typename Team>
  SCULL_DEVICE void Run(int64_t row, const Team& team) const {
    const int64_t start = row * length, first = team.rank * N, step = team.size * N;
    const auto count = static_cast<float>(length);
    // Sums start from one of the elements, so that a large mean costs no digits.
    const float origin = input[start];
    float sum = 0, squares = 0;
    for (int64_t i = first; i < length; i += step) {
      for (const float x : input.Load<N>(start + i)) sum += x - origin;
    }
    const float mean = origin + team.Reduce(sum, std::plus<float>()) / count;
    for (int64_t i = first; i < length; i += step) {
      for (const float x : input.Load<N>(start + i)) squares += (x - mean) * (x - mean);
    }
    const float factor = 1 / std::sqrt(team.Reduce(squares, std::plus<float>()) / count + epsilon);
    for (int64_t i = first; i < length; i += step) {
      Lanes<N> lanes = input.Load<N>(start + i);
      const Lanes<N> gains = scale ? scale.Load<N>(i) : Lanes<N>();
      const Lanes<N> shifts = bias ? bias.Load<N>(i) : Lanes<N>();
      for (int k = 0; k < N; ++k) {
        lanes[k] = (lanes[k] - mean) * factor * (scale ? gains[k] : 1) + shifts[k];
      }
      output.Store<N>(start + i, lanes);
    }
  }

  int64_t length;
  float epsilon;
  Floats input, scale, bias;
  FloatOutput output;
};

void FusedLayerNorm(const PlaceContext& ctx, const DenseTensor& x, const DenseTensor* scale,
                    const DenseTensor* bias, const ExecutionContext& op, DenseTensor* out) {
  const auto epsilon = op.Attr<float>("epsilon");
  const int64_t length = x.dims().Product(x.dims().Axis(op.Attr<int>("axis")), x.rank());
  const NormOfRow norm{length,        epsilon,      Floats(x),
                       Floats(scale), Floats(bias), FloatOutput(ctx, out)};
  LaunchTeamsInLanes(ctx, x.numel() / length, length,
                     SuitsFours(length, norm.input, norm.scale, norm.bias), norm);
}

}  // namespace

SCULL_FLOATS_KERNEL(_softmax, FusedSoftmax);
SCULL_FLOATS_KERNEL(_layer_norm, FusedLayerNorm);

}  // namespace scull
