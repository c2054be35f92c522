#include "ops/math/matmul.h"

#include "kernels/common/complex.h"
#include "kernels/common/gemm.h"
#include "kernels/common/nn/activation_functors.h"
#include "kernels/common/strided.h"
#include "kernels/common/tensor/cast.h"

namespace scull {
namespace {

// Broadcast batches are not evenly spaced as a whole, but they are along their last axis.
template <typename T, typename Context>
void Matmul(const Context& ctx, const DenseTensor& x, const DenseTensor& y, const MatmulSpec& spec,
            DenseTensor* out) {
  const StridedSpace<2> batches(spec.batch, {BroadcastStrides(spec.x_batch, spec.batch),
                                             BroadcastStrides(spec.y_batch, spec.batch)});
  const int last = batches.dims.size() - 1;
  const int64_t run = batches.dims[last];
  const int64_t x_size = spec.rows * spec.depth, y_size = spec.depth * spec.columns;
  T* output = ctx.template Alloc<T>(out);
  for (int64_t first = 0, count = spec.batch.Product(); first < count; first += run) {
    const Offsets<2> at = batches.At(first);
    BatchedGemm<T>(ctx, {.batch = run,
                         .rows = spec.rows,
                         .depth = spec.depth,
                         .columns = spec.columns,
                         .alpha = ElementFrom<T>(spec.alpha),
                         .a = {x.data<T>() + at[0] * x_size, spec.x_stride,
                               batches.strides[0][last] * x_size, spec.transpose_x},
                         .b = {y.data<T>() + at[1] * y_size, spec.y_stride,
                               batches.strides[1][last] * y_size, spec.transpose_y},
                         .c = output + first * spec.rows * spec.columns});
  }
}

// X's dtype chooses the kernel, but a complex Y makes the work complex.
template <typename T, typename Context>
void PromotingMatmul(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                     const MatmulSpec& spec, DenseTensor* out) {
  const DataType dtype = out->dtype();
  if (!IsComplex(dtype)) return Matmul<T>(ctx, x, y, spec, out);
  const DenseTensor left = CastTo(ctx, x, dtype), right = CastTo(ctx, y, dtype);
  if (dtype == DataType::kComplex64) return Matmul<complex64>(ctx, left, right, spec, out);
  Matmul<complex128>(ctx, left, right, spec, out);
}

struct FcSpec : MatmulSpec {
  explicit FcSpec(const ExecutionContext& context) : MatmulSpec(context) {
    const auto activation = context.Attr<std::string_view>("activation_type");
    if (!activation.empty()) low = 0;
    if (activation == "relu6") high = context.Attr<double>("alpha");
  }
  double low = -INFINITY, high = INFINITY;
};

template <typename T, typename Context>
void FullyConnected(const Context& ctx, const DenseTensor& input, const DenseTensor& w,
                    const DenseTensor* bias, const FcSpec& spec, DenseTensor* out) {
  Matmul<T>(ctx, input, w, spec, out);
  T* output = out->data<T>();
  const T* shift = bias ? bias->data<T>() : nullptr;
  const math::Clip<T> activation{static_cast<T>(spec.low), static_cast<T>(spec.high)};
  const StridedSpace<1> space({spec.rows, spec.columns}, {DDim{0, bias && bias->numel() > 1}});
  LaunchStrided(ctx, space, [=] SCULL_DEVICE(int64_t i, const Offsets<1>& at) {
    output[i] = activation(output[i] + (shift ? shift[at[0]] : 0));
  });
}

struct AddmmSpec : MatmulSpec {
  explicit AddmmSpec(const ExecutionContext& context)
      : MatmulSpec(context), beta(context.Attr<double>("Beta")) {}
  double beta;
};

template <typename T, typename Context>
void Addmm(const Context& ctx, const DenseTensor& input, const DenseTensor& x, const DenseTensor& y,
           const AddmmSpec& spec, DenseTensor* out) {
  Matmul<T>(ctx, x, y, spec, out);
  if (spec.beta == 0) return;  // as in BLAS, not even a NaN in Input counts then
  T* output = out->data<T>();
  const T* addend = input.data<T>();
  const auto beta = static_cast<T>(spec.beta);
  const StridedSpace<1> space(spec.out, {BroadcastStrides(input.dims(), spec.out)});
  LaunchStrided(ctx, space, [=] SCULL_DEVICE(int64_t i, const Offsets<1>& at) {
    output[i] += beta * addend[at[0]];
  });
}

template <typename T, typename Context>
void MultiplyChain(const Context& ctx, InputList factors, DenseTensor* out) {
  DenseTensor so_far = factors[0];
  for (size_t i = 1; i < factors.size(); ++i) {
    const MatmulSpec spec(so_far.dims(), factors[i].dims(), false, false);
    DenseTensor product(so_far.dtype(), spec.out);
    Matmul<T>(ctx, so_far, factors[i], spec, &product);
    so_far = product;
  }
  out->ShareBufferWith(so_far);
}

template <typename T, typename Context>
void Dot(const Context& ctx, const DenseTensor& x, const DenseTensor& y, DenseTensor* out) {
  const int64_t count = out->numel(), length = x.dims().at(-1);
  Matmul<T>(ctx, x, y, MatmulSpec({count, 1, length}, {count, length, 1}, false, false), out);
}

template <typename T, typename Context>
void Bilinear(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
              const DenseTensor& weight, const DenseTensor* bias, DenseTensor* out) {
  const int64_t x_size = weight.dims()[1], y_size = weight.dims()[2], outputs = weight.dims()[0];
  const T* left = x.data<T>();
  const T* right = y.data<T>();
  const T* forms = weight.data<T>();
  const T* shift = bias ? bias->data<T>() : nullptr;
  T* output = ctx.template Alloc<T>(out);
  const auto evaluate = [=] SCULL_DEVICE(int64_t i) {
    const int64_t row = i / outputs, form = i % outputs;
    T sum = shift ? shift[form] : 0;
    for (int64_t p = 0; p < x_size; ++p) {
      const T* weights = forms + (form * x_size + p) * y_size;
      T inner = 0;
      for (int64_t q = 0; q < y_size; ++q) inner += weights[q] * right[row * y_size + q];
      sum += left[row * x_size + p] * inner;
    }
    output[i] = sum;
  };
  ctx.Launch(out->numel(), evaluate, static_cast<double>(x_size * y_size));
}

}  // namespace

SCULL_COMMON_KERNEL(matmul_v2, PromotingMatmul, SCULL_NUMBERS, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(matmul, PromotingMatmul, SCULL_REALS);
SCULL_COMMON_KERNEL(mul, PromotingMatmul, SCULL_REALS);
SCULL_COMMON_KERNEL(fc, FullyConnected, SCULL_REALS);
SCULL_COMMON_KERNEL(addmm, Addmm, SCULL_REALS);
SCULL_COMMON_KERNEL(multi_dot, MultiplyChain, SCULL_REALS);
SCULL_COMMON_KERNEL(dot, Dot, SCULL_NUMBERS, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(bilinear_tensor_product, Bilinear, SCULL_REALS);

}  // namespace scull
