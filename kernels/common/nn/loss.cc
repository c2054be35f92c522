#include "kernels/common/binary.h"
#include "kernels/common/nn/activation_functors.h"
#include "kernels/common/nn/softmax.h"
#include "kernels/common/pick.h"
#include "ops/math/reduce.h"

namespace scull::math {
namespace {

template <typename T>
struct BinaryEntropy {
  SCULL_DEVICE T operator()(T p, T label) const { return (label - 1) * Ln(1 - p) - label * Ln(p); }
  SCULL_DEVICE T Ln(T x) const { return Max<T>()(std::log(x + epsilon), -100); }
  T epsilon = 0;
};

template <typename T>
struct Huber {
  SCULL_DEVICE T operator()(T x, T y) const {
    const T error = std::abs(y - x);
    return error <= delta ? error * error / 2 : delta * (error - delta / 2);
  }
  T delta;
};

template <typename T>
struct Divergence {
  SCULL_DEVICE T operator()(T x, T target) const {
    if (target_is_log) return std::exp(target) * (target - x);
    return target > 0 ? target * (std::log(target) - x) : 0;
  }
  bool target_is_log;
};

using LogLoss = Pairwise<BinaryEntropy, float>;
using HuberLoss = Pairwise<Huber, float>;
using DivergenceLoss = Pairwise<Divergence, bool>;

template <typename T, typename Context>
void SigmoidLoss(const Context& ctx, const DenseTensor& x, const DenseTensor& label,
                 const DenseTensor* pos_weight, int ignore_index, DenseTensor* out) {
  const T* logits = x.data<T>();
  const T* labels = label.data<T>();
  const T* weights = pos_weight ? pos_weight->data<T>() : nullptr;
  T* output = ctx.template Alloc<T>(out);
  const auto compare = [=] SCULL_DEVICE(int64_t i) {
    const T loss =
        (1 - labels[i]) * logits[i] - (weights ? weights[i] : 1) * LogSigmoid<T>()(logits[i]);
    output[i] = std::trunc(labels[i]) == static_cast<T>(ignore_index) ? 0 : loss;
  };
  ctx.Launch(x.numel(), compare, 20);
}

// Each output is the loss of an equal share of the lines, which hold logarithms of probabilities.
template <typename T>
void LossAtLabels(const PlaceContext& ctx, const DenseTensor& x, int axis, const DenseTensor& label,
                  const T* weights, int64_t ignore_index, bool takes_mean, DenseTensor* out) {
  const AxisLines lines(x.dims(), axis);
  const int64_t share = lines.count() / out->numel();
  const IndexReader labels(label);
  const IndexGuard guard = ctx.Guard("label");
  const T* input = x.data<T>();
  T* output = ctx.Alloc<T>(out);
  const auto add_up = [=] SCULL_DEVICE(int64_t i) {
    double loss = 0, total_weight = 0;
    for (int64_t line = i * share; line < (i + 1) * share; ++line) {
      if (labels[line] == ignore_index || !guard.Within(labels[line], lines.length)) continue;
      const T weight = weights ? weights[labels[line]] : 1;
      loss -= weight * input[lines.start(line) + labels[line] * lines.inner];
      total_weight += weight;
    }
    output[i] = static_cast<T>(takes_mean && total_weight != 0 ? loss / total_weight : loss);
  };
  ctx.Launch(out->numel(), add_up, 5 * static_cast<double>(share));
}

template <typename T, typename Context>
void LikelihoodLoss(const Context& ctx, const DenseTensor& x, const DenseTensor& label,
                    const DenseTensor* weight, int64_t ignore_index, std::string_view reduction,
                    DenseTensor* out) {
  LossAtLabels<T>(ctx, x, 1, label, weight ? weight->data<T>() : nullptr, ignore_index,
                  reduction == "mean", out);
}

SCULL_UNARY_FUNCTOR(Logarithm, T, std::log(x));

template <typename T, typename Context>
void SoftmaxLoss(const Context& ctx, const DenseTensor& logits, const DenseTensor& label,
                 bool soft_label, bool use_softmax, int ignore_index, int axis,
                 DenseTensor* softmax, DenseTensor* loss) {
  DenseTensor logarithms(logits.dtype(), logits.dims());
  if (use_softmax) {
    SoftmaxAlong<T>(ctx, logits, axis, false, softmax);
    SoftmaxAlong<T>(ctx, logits, axis, true, &logarithms);
  } else {
    softmax->ShareBufferWith(logits);
    MapElements<T>(ctx, logits, Logarithm<T>(), &logarithms);
  }
  if (!soft_label) {
    return LossAtLabels<T>(ctx, logarithms, axis, label, nullptr, ignore_index, false, loss);
  }
  const AxisLines lines(logits.dims(), axis);
  const T* input = logarithms.data<T>();
  const T* shares = label.data<T>();
  T* output = ctx.template Alloc<T>(loss);
  const auto add_up = [=] SCULL_DEVICE(int64_t line) {
    double sum = 0;
    for (int64_t i = 0, at = lines.start(line); i < lines.length; ++i, at += lines.inner) {
      if (shares[at] != 0) sum -= shares[at] * input[at];
    }
    output[line] = static_cast<T>(sum);
  };
  ctx.Launch(lines.count(), add_up, static_cast<double>(lines.length));
}

template <typename T, typename Context>
void SmoothLabels(const Context& ctx, const DenseTensor& x, const DenseTensor* prior_dist,
                  float epsilon, DenseTensor* out) {
  const int64_t classes = x.dims().at(-1);
  const T* labels = x.data<T>();
  const T* prior = prior_dist ? prior_dist->data<T>() : nullptr;
  T* output = ctx.template Alloc<T>(out);
  ctx.Launch(x.numel(), [=] SCULL_DEVICE(int64_t i) {
    const T usual = prior ? prior[i % classes] : 1 / static_cast<T>(classes);
    output[i] = (1 - epsilon) * labels[i] + epsilon * usual;
  });
}

}  // namespace

SCULL_COMMON_KERNEL(bce_loss, Pairwise<BinaryEntropy>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(log_loss, LogLoss::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(huber_loss, HuberLoss::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(kldiv_loss, DivergenceLoss::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(sigmoid_cross_entropy_with_logits, SigmoidLoss, SCULL_REALS);
SCULL_COMMON_KERNEL(nll_loss, LikelihoodLoss, SCULL_REALS);
SCULL_COMMON_KERNEL(softmax_with_cross_entropy, SoftmaxLoss, SCULL_REALS);
SCULL_COMMON_KERNEL(label_smooth, SmoothLabels, SCULL_REALS);

}  // namespace scull::math
