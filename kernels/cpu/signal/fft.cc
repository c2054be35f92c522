// A transform along several axes is one along each in turn.

#include "ops/signal/fft.h"

#include <cmath>

#include "framework/core/limits.h"
#include "kernels/common/complex.h"
#include "kernels/common/place.h"
#include "kernels/cpu/numeric/fourier.h"
#include "ops/math/reduce.h"

namespace scull {
namespace {

using Line = FourierPlan::Line;

FourierPlan PlanWithinLimits(const ExecutionContext& context, int64_t points, bool is_real) {
  SCULL_ENFORCE_GT(points, 0, "points of a Fourier transform");
  if (points > context.limits().max_activation_bytes / FourierPlan::kBytesPerPoint) {
    Fail(StatusCode::kResourceExhausted, "a Fourier transform of ", points,
         " points needs more memory than max_activation_bytes allows");
  }
  return {points, is_real};
}

void RunOnThreads(const CPUContext& ctx, const FourierPlan& plan, int64_t lines,
                  FourierPlan::Visit load, FourierPlan::Visit store) {
  const auto points = static_cast<double>(plan.size());
  ctx.ParallelFor(lines, points * (4 + std::log2(points)),
                  [&](int64_t begin, int64_t end, int) { plan.Run(begin, end, load, store); });
}

struct PlannedFft : FftSpec {
  explicit PlannedFft(const ExecutionContext& context) : FftSpec(context) {
    const bool is_real = !IsComplex(context.InputTensor("X").dtype());
    for (const int64_t axis : axes) {
      plans.push_back(PlanWithinLimits(context, signal[axis], is_real && axis == axes.at(-1)));
    }
  }

  std::vector<FourierPlan> plans;  // one for each of the axes
};

// Transforms along axes[which]. A real Out comes from half a spectrum, and a shorter one keeps the
// first bins. `out` may be `x`. The inverse is the forward transform between two conjugations.
template <typename In, typename Out>
void TransformAxis(const CPUContext& ctx, const PlannedFft& fft, int which, const DenseTensor& x,
                   DenseTensor* out) {
  const FourierPlan& plan = fft.plans[which];
  const int64_t n = plan.size();
  const double sign = fft.forward ? 1 : -1, scale = fft.ScaleFor(n);
  const AxisLines from(x.dims(), fft.axes[which]), to(out->dims(), fft.axes[which]);
  const In* input = x.data<In>();
  Out* output = out->data<Out>();

  const auto load = [&](int64_t line, Line values) {
    const In* first = input + from.start(line);
    const int64_t given = kIsComplex<Out> ? n : n / 2 + 1;
    for (int64_t k = 0; k < given; ++k) {
      const complex128 value(first[k * from.inner]);
      values[k] = {value.real, sign * value.imag};
    }
    for (int64_t k = given; k < n; ++k) values[k] = std::conj(values[n - k]);
  };
  const auto store = [&](int64_t line, Line values) {
    Out* first = output + to.start(line);
    for (int64_t k = 0; k < to.length; ++k) {
      const std::complex<double> value = values[k] * scale;
      if constexpr (kIsComplex<Out>) {
        // Adding 0 turns -0 into 0, so that a negative real keeps the angle +pi.
        first[k * to.inner] = Out(complex128(value.real(), sign * value.imag() + 0.0));
      } else {
        first[k * to.inner] = static_cast<Out>(value.real());
      }
    }
  };
  RunOnThreads(ctx, plan, to.count(), load, store);
}

template <typename T, typename Context>
void FftToComplex(const Context& ctx, const DenseTensor& x, const PlannedFft& fft,
                  DenseTensor* out) {
  using Out = std::conditional_t<kIsComplex<T>, T, Complex<T>>;
  const int last = fft.axes.size() - 1;
  ctx.Alloc(out);
  TransformAxis<T, Out>(ctx, fft, last, x, out);
  for (int which = 0; which < last; ++which) TransformAxis<Out, Out>(ctx, fft, which, *out, out);
}

template <typename T, typename Context>
void FftToReal(const Context& ctx, const DenseTensor& x, const PlannedFft& fft, DenseTensor* out) {
  const int last = fft.axes.size() - 1;
  DenseTensor partial(x.dtype(), x.dims());
  if (last > 0) ctx.Alloc(&partial);
  for (int which = 0; which < last; ++which) {
    TransformAxis<T, T>(ctx, fft, which, which == 0 ? x : partial, &partial);
  }
  ctx.Alloc(out);
  TransformAxis<T, typename T::Part>(ctx, fft, last, last == 0 ? x : partial, out);
}

struct PlannedStft {
  explicit PlannedStft(const ExecutionContext& context)
      : plan(PlanWithinLimits(context, context.Attr<int>("n_fft"), true)),
        hop(context.Attr<int>("hop_length")),
        scale(context.Attr<bool>("normalized") ? 1 / std::sqrt(plan.size()) : 1) {}

  FourierPlan plan;
  int64_t hop;
  double scale;
};

template <typename T, typename Context>
void ShortTimeFft(const Context& ctx, const DenseTensor& x, const DenseTensor& window,
                  const PlannedStft& stft, DenseTensor* out) {
  const AxisLines spectra(out->dims(), 1);
  const int64_t frames = spectra.inner, samples = x.dims()[1];
  const T* input = x.data<T>();
  const T* weights = window.data<T>();
  auto* output = ctx.template Alloc<Complex<T>>(out);

  const auto load = [&](int64_t line, Line values) {
    const T* first = input + line / frames * samples + line % frames * stft.hop;
    for (size_t k = 0; k < values.size(); ++k) values[k] = stft.scale * first[k] * weights[k];
  };
  const auto store = [&](int64_t line, Line values) {
    Complex<T>* first = output + spectra.start(line);
    for (int64_t k = 0; k < spectra.length; ++k) {
      first[k * frames] = Complex<T>(complex128(values[k].real(), values[k].imag()));
    }
  };
  RunOnThreads(ctx, stft.plan, spectra.count(), load, store);
}

}  // namespace

SCULL_REGISTER_KERNEL(fft_c2c, CPU, ALL_LAYOUT, FftToComplex, SCULL_COMPLEXES);
SCULL_REGISTER_KERNEL(fft_r2c, CPU, ALL_LAYOUT, FftToComplex, SCULL_REALS);
SCULL_REGISTER_KERNEL(fft_c2r, CPU, ALL_LAYOUT, FftToReal, SCULL_COMPLEXES);
SCULL_REGISTER_KERNEL(stft, CPU, ALL_LAYOUT, ShortTimeFft, SCULL_REALS);

}  // namespace scull
