#include "kernels/common/binary.h"
#include "kernels/common/nn/activation_functors.h"

namespace scull::math {
namespace {

template <typename T, typename Context>
void EitherGelu(const Context& ctx, const DenseTensor& x, bool approximate, DenseTensor* out) {
  if (approximate) return MapElements<T>(ctx, x, GeluTanh<T>(), out);
  MapElements<T>(ctx, x, Gelu<T>(), out);
}

template <typename T, typename Context>
void RandomRelu(const Context& ctx, const DenseTensor& x, double lower, double upper,
                DenseTensor* out) {
  MapElements<T>(ctx, x, LeakyRelu<T>{static_cast<T>((lower + upper) / 2)}, out);
}

SCULL_BINARY_FUNCTOR(Leak, T, LeakyRelu<T>{y}(x));

struct PReluSpec {
  explicit PReluSpec(const ExecutionContext& context)
      : walk(context.GetInputDim("X"), PReluAlphaShape(context)) {}
  BinaryWalk walk;
};

template <typename T, typename Context>
void PRelu(const Context& ctx, const DenseTensor& x, const DenseTensor& alpha,
           const PReluSpec& spec, DenseTensor* out) {
  MapPairs<T>(ctx, x, alpha, spec.walk, Leak<T>(), out);
}

template <typename T, typename Context>
void SwiGlu(const Context& ctx, const DenseTensor& x, const DenseTensor* y, DenseTensor* out) {
  const int64_t row = y ? out->numel() : out->dims().at(-1);
  const T* gate = x.data<T>();
  const T* value = y ? y->data<T>() : gate + row;
  T* output = ctx.template Alloc<T>(out);
  const StridedSpace<1> halves({out->numel() / row, row}, {DDim{2 * row, 1}});
  LaunchStrided(ctx, halves, [=] SCULL_DEVICE(int64_t i, const Offsets<1>& at) {
    output[i] = Silu<T>()(gate[at[0]]) * value[at[0]];
  });
}

SCULL_UNARY_FUNCTOR_WITH(Times, (factor), Mul<T>()(x, factor));

template <typename T, typename Context>
void Dropout(const Context& ctx, const DenseTensor& x, const DenseTensor* /*seed*/,
             double probability, std::string_view implementation, DenseTensor* out) {
  if (implementation == "upscale_in_train") return out->ShareBufferWith(x);
  MapElements<T>(ctx, x, Times<T>{1.0F - static_cast<float>(probability)}, out);
}

}  // namespace

SCULL_COMMON_KERNEL(relu, Unary<Relu>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(tanh, Unary<Tanh>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(sigmoid, Unary<Sigmoid>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(logsigmoid, Unary<LogSigmoid>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(silu, Unary<Silu>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(softsign, Unary<Softsign>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(tanh_shrink, Unary<TanhShrink>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(relu6, UnaryWith1<Relu6>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(brelu, UnaryWith2<Clip>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(leaky_relu, UnaryWith1<LeakyRelu>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(rrelu, RandomRelu, SCULL_REALS);
SCULL_COMMON_KERNEL(prelu, PRelu, SCULL_REALS);
SCULL_COMMON_KERNEL(thresholded_relu, UnaryWith2<ThresholdedRelu>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(elu, UnaryWith1<Elu>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(celu, UnaryWith1<Celu>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(selu, UnaryWith2<Selu>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(gelu, EitherGelu, SCULL_REALS);
SCULL_COMMON_KERNEL(swish, UnaryWith1<Swish>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(hard_sigmoid, UnaryWith2<HardSigmoid>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(hard_swish, UnaryWith3<HardSwish>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(softplus, UnaryWith2<Softplus>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(soft_relu, UnaryWith1<SoftRelu>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(mish, UnaryWith1<Mish>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(stanh, UnaryWith2<ScaledTanh>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(hard_shrink, UnaryWith1<HardShrink>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(softshrink, UnaryWith1<SoftShrink>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(swiglu, SwiGlu, SCULL_REALS);
SCULL_COMMON_KERNEL(dropout, Dropout, SCULL_REALS);

}  // namespace scull::math
