#include <cmath>
#include "kernels/common/binary.h"
#include "kernels/common/gemm.h"
#include "kernels/common/nn/softmax.h"

namespace scull {
namespace {

template <typename T>
DenseTensor Penalised(const PlaceContext& ctx, const DenseTensor& scores, const DenseTensor& mask) {
  DenseTensor sum(scores.dtype(), scores.dims());
  MapPairs<T>(ctx, scores, mask, BinaryWalk(scores.dims(), mask.dims()), math::Add<T>(), &sum);
  return sum;
}

// Rules out what lies above the diagonal of the last two axes that starts at column `first`.
template <typename T>
DenseTensor CausalMask(const PlaceContext& ctx, const DDim& dims, int64_t first = 0) {
  const int64_t columns = dims.at(-1);
  DenseTensor mask(kDataTypeOf<T>, {dims.at(-2), columns});
  T* penalty = ctx.Alloc<T>(&mask);
  ctx.Launch(mask.numel(), [=] SCULL_DEVICE(int64_t i) {
    const int64_t row = i / columns, column = i % columns;
    penalty[i] = column > first + row ? -INFINITY : 0;
  });
  return mask;
}

template <typename T, typename Context>
void MaskedSoftmax(const Context& ctx, const DenseTensor& x, const DenseTensor& mask,
                   DenseTensor* out) {
  SoftmaxAlong<T>(ctx, Penalised<T>(ctx, x, mask), -1, false, out);
}

template <typename T, typename Context>
void CausalSoftmax(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  MaskedSoftmax<T>(ctx, x, CausalMask<T>(ctx, x.dims()), out);
}

// As float32, with the axes in this order.
DenseTensor Reordered(const PlaceContext& ctx, const DenseTensor& x, const DDim& order) {
  DDim dims, strides;
  for (const int64_t axis : order) {
    dims.push_back(x.dims()[axis]);
    strides.push_back(x.dims().Strides()[axis]);
  }
  return DenseCopy(ctx, CastTo(ctx, x, DataType::kFloat32), dims, strides);
}

// The heads of q that share a head of k are neighbours, so they are more rows of one product.
template <typename T, typename Context>
void Attention(const Context& ctx, const DenseTensor& q, const DenseTensor& k, const DenseTensor& v,
               const DenseTensor* mask, bool causal, float scale, DenseTensor* out) {
  const int64_t batch = q.dims()[0], queries = q.dims()[1], heads = q.dims()[2], size = q.dims()[3];
  const int64_t keys = k.dims()[1], products = batch * k.dims()[2];
  const int64_t rows = heads / k.dims()[2] * queries;
  DenseTensor scores(DataType::kFloat32, {batch, heads, queries, keys});
  MultiplyDense<float>(ctx, {products, rows, size, keys}, Reordered(ctx, q, {0, 2, 1, 3}),
                       Reordered(ctx, k, {0, 2, 3, 1}), &scores,
                       scale < 0 ? 1 / std::sqrt(static_cast<float>(size)) : scale);
  if (mask) scores = Penalised<float>(ctx, scores, *mask);
  if (causal)
    scores = Penalised<float>(ctx, scores, CausalMask<float>(ctx, scores.dims(), keys - queries));

  DenseTensor weights(DataType::kFloat32, scores.dims());
  SoftmaxAlong<float>(ctx, scores, -1, false, &weights);
  DenseTensor mixed(DataType::kFloat32, {batch, heads, queries, v.dims()[3]});
  MultiplyDense<float>(ctx, {products, rows, keys, v.dims()[3]}, weights,
                       Reordered(ctx, v, {0, 2, 1, 3}), &mixed);
  out->ShareBufferWith(CastTo(ctx, Reordered(ctx, mixed, {0, 2, 1, 3}), out->dtype()));
}

}  // namespace

SCULL_COMMON_KERNEL(fused_softmax_mask, MaskedSoftmax, float);
SCULL_COMMON_KERNEL(fused_softmax_mask_upper_triangle, CausalSoftmax, float);
SCULL_COMMON_KERNEL(flash_attn, Attention, AnyType);

}  // namespace scull
