// Activations, arithmetic, softmax and layer norm, all of which can work in place.

#include "ops/fused/elementwise.h"
#include "kernels/common/tensor/cast.h"
#include "kernels/cpu/fused/tuned.h"
#include "kernels/cpu/simd/rows.h"
#include "kernels/cpu/simd/transpose.h"

namespace scull::tuned {
namespace {

struct SoftmaxSpec {
  explicit SoftmaxSpec(const ExecutionContext& context) : axis(context.Attr<int64_t>("axis")) {}
  int64_t axis;
};

struct LayerNormSpec {
  explicit LayerNormSpec(const ExecutionContext& context)
      : axis(context.Attr<int64_t>("axis")), epsilon(context.Attr<float>("epsilon")) {}
  int64_t axis;
  float epsilon;
};

template <typename T, typename Context>
void Activate(const Context& ctx, const DenseTensor& x, const DenseTensor* slopes,
              const InPlace<fused::ActivationSpec>& spec, DenseTensor* out) {
  const simd::Activation& activation = spec.activation;
  const T* input = x.data<T>();
  T* output = spec.Alloc(ctx, out);
  const int64_t columns = activation.kind == simd::ActivationKind::kPRelu ? x.dims().at(-1) : 1;
  ctx.ParallelFor(x.numel() / columns, 2 * kNanosPerElement * columns,
                  [&](int64_t begin, int64_t end, int) {
                    simd::Activate(activation, DataOrNull(slopes), input + begin * columns,
                                   output + begin * columns, end - begin, columns, columns);
                  });
}

template <typename T, typename Context>
void Binary(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
            const InPlace<fused::BinarySpec>& spec, DenseTensor* out) {
  Broadcast(ctx, spec.op, ShapedOf(x), ShapedOf(y), spec.activation, spec.Alloc(ctx, out),
            out->dims());
}

template <typename T, typename Context>
void Softmax(const Context& ctx, const DenseTensor& x, const InPlace<SoftmaxSpec>& spec,
             DenseTensor* out) {
  const int64_t axis = spec.axis;
  const T* input = x.data<T>();
  T* output = spec.Alloc(ctx, out);
  const DDim dims = x.rank() == 0 ? DDim{1} : x.dims();
  const int64_t size = dims.at(axis), inner = dims.Product(dims.Axis(axis) + 1, dims.size());
  const int64_t outer = x.numel() / (size * inner);
  constexpr int64_t kFlopsPerElement = 48;
  if (inner == 1) {
    return RunTasks(ctx, {outer, kFlopsPerElement * (size + 16)},
                    [&](int64_t begin, int64_t end, float*) {
                      simd::Softmax(input + begin * size, end - begin, size, output + begin * size);
                    });
  }
  // Along any other axis, a strip of columns is turned into rows and back.
  const int64_t strip = std::min<int64_t>(inner, 64), strips = simd::CeilDiv(inner, strip);
  RunTasks(ctx, {outer * strips, 2 * kFlopsPerElement * strip * size, strip * size},
           [&](int64_t begin, int64_t end, float* rows) {
             for (int64_t task = begin; task < end; ++task) {
               const int64_t column = task % strips * strip;
               const int64_t count = std::min(strip, inner - column);
               const int64_t at = task / strips * size * inner + column;
               simd::Transpose(input + at, size, count, inner, rows, size);
               simd::Softmax(rows, count, size, rows);
               simd::Transpose(rows, count, size, size, output + at, inner);
             }
           });
}

template <typename T, typename Context>
void LayerNorm(const Context& ctx, const DenseTensor& x, const DenseTensor* scale,
               const DenseTensor* bias, const InPlace<LayerNormSpec>& spec, DenseTensor* out) {
  const T* input = x.data<T>();
  T* output = spec.Alloc(ctx, out);
  const int64_t size = x.dims().Product(x.dims().Axis(spec.axis), x.rank());
  ctx.ParallelFor(x.numel() / size, 2 * kNanosPerElement * size,
                  [&](int64_t begin, int64_t end, int) {
                    simd::LayerNorm(input + begin * size, end - begin, size, spec.epsilon,
                                    DataOrNull(scale), DataOrNull(bias), output + begin * size);
                  });
}

template <typename T, typename Context>
void ArgMax(const Context& ctx, const DenseTensor& x, bool /*keepdims*/, DataType /*dtype*/,
            DenseTensor* out) {
  DenseTensor indices(DataType::kInt64, out->dims());
  const T* input = x.data<T>();
  auto* output = ctx.template Alloc<int64_t>(&indices);
  const int64_t size = x.dims().at(-1);
  ctx.ParallelFor(out->numel(), kNanosPerElement * (size + 32),
                  [&](int64_t begin, int64_t end, int) {
                    simd::FindLargest(input + begin * size, end - begin, size, output + begin);
                  });
  out->ShareBufferWith(CastTo(ctx, indices, out->dtype()));
}

}  // namespace

SCULL_TUNED_KERNEL(_arg_max, ArgMax);
SCULL_TUNED_KERNEL(_activate, Activate);
SCULL_TUNED_KERNEL(_binary, Binary);
SCULL_TUNED_KERNEL(_softmax, Softmax);
SCULL_TUNED_KERNEL(_layer_norm, LayerNorm);

}  // namespace scull::tuned
