#include "ops/random/distributions.h"

#include <limits>

#include "kernels/common/nn/softmax.h"
#include "kernels/common/random/samplers.h"

namespace scull {
namespace {

template <typename T>
struct CoinToss {
  SCULL_DEVICE bool operator()(RandomBits& bits, int64_t i) const {
    if (!(probability[i] >= 0 && probability[i] <= 1)) guard.Within(0, -1);
    return bits.Unit() < probability[i];
  }
  const T* probability;
  IndexGuard guard;
};

template <typename T>
struct EventCount {
  SCULL_DEVICE double operator()(RandomBits& bits, int64_t i) const {
    return DrawPoisson(bits, mean[i]);
  }
  const T* mean;
};

template <typename T>
struct SuccessCount {
  SCULL_DEVICE double operator()(RandomBits& bits, int64_t i) const {
    const double trials = count[i] >= 1 ? std::floor(static_cast<double>(count[i])) : 0;
    return DrawBinomial(bits, trials < 0x1p62 ? trials : 0x1p62, probability[i]);
  }
  const T* count;
  const T* probability;
};

// It is never below `least`, so that a model may divide by it or take its logarithm.
template <typename T>
struct GammaOrItsLog {
  SCULL_DEVICE double operator()(RandomBits& bits, int64_t i) const {
    const double logarithm = DrawLogGamma(bits, shape[i]);
    const double value = takes_log ? logarithm : std::exp(logarithm);
    return value < least ? least : value;
  }
  const T* shape;
  bool takes_log;
  double least;
};

template <typename T>
struct WithGumbelNoise {
  SCULL_DEVICE double operator()(RandomBits& bits, int64_t i) const {
    return (logits[i] - std::log(-std::log(bits.Unit()))) / temperature;
  }
  const T* logits;
  double temperature;
};

template <typename T>
struct MarkLargest {
  SCULL_DEVICE void operator()(int64_t line) const {
    const int64_t start = line / stride * stride * length + line % stride;
    int64_t largest = 0;
    for (int64_t i = 1; i < length; ++i) {
      if (in[start + i * stride] > in[start + largest * stride]) largest = i;
    }
    for (int64_t i = 0; i < length; ++i) out[start + i * stride] = i == largest;
  }
  int64_t length, stride;
  const T* in;
  T* out;
};

template <typename T, typename Context>
void Bernoulli(const Context& ctx, const DenseTensor& x, const SeedSpec& spec, DenseTensor* out) {
  const CoinToss<T> toss{x.data<T>(), ctx.Guard("a probability lies outside [0, 1]")};
  DrawEach<T>(ctx, spec.NextKey(), toss, 4, out);
}

template <typename T, typename Context>
void Poisson(const Context& ctx, const DenseTensor& x, const SeedSpec& spec, DenseTensor* out) {
  DrawEach<T>(ctx, spec.NextKey(), EventCount<T>{x.data<T>()}, 60, out);
}

template <typename T, typename Context>
void Binomial(const Context& ctx, const DenseTensor& count, const DenseTensor& prob,
              const SeedSpec& spec, DenseTensor* out) {
  DrawEach<int64_t>(ctx, spec.NextKey(), SuccessCount<T>{count.data<T>(), prob.data<T>()}, 60, out);
}

template <typename T, typename Context>
void StandardGamma(const Context& ctx, const DenseTensor& x, const SeedSpec& spec,
                   DenseTensor* out) {
  const GammaOrItsLog<T> gamma{x.data<T>(), false, std::numeric_limits<T>::min()};
  DrawEach<T>(ctx, spec.NextKey(), gamma, 100, out);
}

// Gamma-distributed numbers over their sum, which is the softmax of their logarithms.
template <typename T, typename Context>
void Dirichlet(const Context& ctx, const DenseTensor& alpha, const SeedSpec& spec,
               DenseTensor* out) {
  if (alpha.numel() == 0) return void(ctx.Alloc(out));
  DenseTensor logs(alpha.dtype(), alpha.dims());
  const GammaOrItsLog<T> gamma{alpha.data<T>(), true, std::numeric_limits<T>::lowest()};
  DrawEach<T>(ctx, spec.NextKey(), gamma, 100, &logs);
  SoftmaxAlong<T>(ctx, logs, alpha.rank() - 1, false, out);
}

template <typename T, typename Context>
void GumbelSoftmax(const Context& ctx, const DenseTensor& x, const GumbelSpec& spec,
                   DenseTensor* out) {
  if (x.numel() == 0) return void(ctx.Alloc(out));
  const DDim dims = x.rank() == 0 ? DDim{1} : x.dims();
  DenseTensor noisy(x.dtype(), dims);
  DrawEach<T>(ctx, spec.NextKey(), WithGumbelNoise<T>{x.data<T>(), spec.temperature}, 30, &noisy);
  if (!spec.is_hard) return SoftmaxAlong<T>(ctx, noisy, spec.axis, false, out);
  const int64_t length = dims[spec.axis];
  const MarkLargest<T> mark{length, dims.Product(spec.axis + 1, dims.size()), noisy.data<T>(),
                            ctx.template Alloc<T>(out)};
  ctx.Launch(x.numel() / length, mark, 2 * static_cast<double>(length));
}

}  // namespace

SCULL_COMMON_KERNEL(bernoulli, Bernoulli, SCULL_REALS);
SCULL_COMMON_KERNEL(poisson, Poisson, SCULL_REALS);
SCULL_COMMON_KERNEL(binomial, Binomial, SCULL_REALS);
SCULL_COMMON_KERNEL(standard_gamma, StandardGamma, SCULL_REALS);
SCULL_COMMON_KERNEL(dirichlet, Dirichlet, SCULL_REALS);
SCULL_COMMON_KERNEL(gumbel_softmax, GumbelSoftmax, SCULL_REALS);

}  // namespace scull
