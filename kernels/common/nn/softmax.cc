#include "kernels/common/nn/softmax.h"

#include <cmath>
#include <functional>

#include "kernels/common/binary_functors.h"
#include "kernels/common/teams.h"
#include "ops/math/reduce.h"

namespace scull {
namespace {

// Passes over a NaN in y.
SCULL_BINARY_FUNCTOR(Higher, T, y > x ? y : x);

template <typename T>
struct SoftmaxOfLine {
  template <typename Team>
  SCULL_DEVICE void operator()(int64_t line, const Team& team) const {
    const T* x = input + lines.start(line);
    T* y = output + lines.start(line);
    const int64_t first = team.rank * lines.inner, step = team.size * lines.inner;
    const int64_t end = lines.length * lines.inner;
    T peak = x[0];
    for (int64_t i = first; i < end; i += step) peak = Higher<T>()(peak, x[i]);
    peak = team.Reduce(peak, Higher<T>());
    double sum = 0;
    for (int64_t i = first; i < end; i += step) sum += y[i] = std::exp(x[i] - peak);
    sum = team.Reduce(sum, std::plus<double>());
    if (takes_log) {
      const auto log_sum = static_cast<T>(std::log(sum));
      for (int64_t i = first; i < end; i += step) y[i] = x[i] - peak - log_sum;
    } else {
      const auto share = static_cast<T>(1 / sum);
      for (int64_t i = first; i < end; i += step) y[i] *= share;
    }
  }

  AxisLines lines;
  bool takes_log;
  const T* input;
  T* output;
};

template <typename T, typename Context>
void Softmax(const Context& ctx, const DenseTensor& x, int axis, DenseTensor* out) {
  SoftmaxAlong<T>(ctx, x, axis, false, out);
}

template <typename T, typename Context>
void LogSoftmax(const Context& ctx, const DenseTensor& x, int axis, DenseTensor* out) {
  SoftmaxAlong<T>(ctx, x, axis, true, out);
}

}  // namespace

template <typename T>
void SoftmaxAlong(const PlaceContext& ctx, const DenseTensor& x, int axis, bool takes_log,
                  DenseTensor* out) {
  const AxisLines lines(x.dims(), axis);
  LaunchTeams(ctx, lines.count(), lines.length,
              SoftmaxOfLine<T>{lines, takes_log, x.data<T>(), ctx.Alloc<T>(out)}, 8);
}

template void SoftmaxAlong<float>(const PlaceContext&, const DenseTensor&, int, bool, DenseTensor*);
template void SoftmaxAlong<double>(const PlaceContext&, const DenseTensor&, int, bool,
                                   DenseTensor*);

SCULL_COMMON_KERNEL(softmax, Softmax, SCULL_REALS);
SCULL_COMMON_KERNEL(log_softmax, LogSoftmax, SCULL_REALS);

}  // namespace scull
