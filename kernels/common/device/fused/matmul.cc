#include "ops/fused/matmul.h"
#include "kernels/common/device/product.h"
#include "kernels/common/strided.h"

namespace scull {
namespace {

// A packed matrix has a row for each column of the result, which is the form that BLAS is fastest
// with.
template <typename T, typename Context>
void PackMatrix(const Context& ctx, const DenseTensor& matrix, const DenseTensor* scale,
                int64_t depth, int64_t columns, bool transposed, DenseTensor* out) {
  const Floats weights(matrix), scales(scale);
  const FloatOutput packed = AllocPacked(ctx, depth * columns, out);
  ctx.Launch(depth * columns, [=] SCULL_DEVICE(int64_t i) {
    const int64_t column = i / depth;
    const float weight = weights[transposed ? i : i % depth * columns + column];
    packed.Set(i, scales ? weight * scales[column] : weight);
  });
}

void Linear(const PlaceContext& ctx, const DenseTensor& x, const DenseTensor& matrix,
            const DenseTensor* bias, const DenseTensor* slopes, const DenseTensor* residual,
            const fused::LinearSpec& spec, DenseTensor* out) {
  SCULL_ENFORCE_GE(matrix.numel(), spec.depth * spec.columns, "size of the packed matrix");
  const DenseTensor rows = InPrecision(ctx, x, matrix.dtype());
  const FloatProduct::Matrices a{Floats(rows), spec.depth}, b{Floats(matrix), spec.depth, 0, true};
  WithEpilogue(ctx, spec.result, {bias, slopes, residual}, spec.activation, out,
               [&](FloatOutput output, const Epilogue& epilogue) {
                 Multiply(ctx, {1, spec.rows, spec.depth, spec.columns, 1, a, b, output}, epilogue);
               });
}

// Broadcast batches are not evenly spaced as a whole, but they are along their last axis.
void FusedMatmul(const PlaceContext& ctx, const DenseTensor& x, const DenseTensor& y,
                 const fused::MatmulSpec& spec, DenseTensor* out) {
  const StridedSpace<2> batches(spec.batch, {BroadcastStrides(spec.x_batch, spec.batch),
                                             BroadcastStrides(spec.y_batch, spec.batch)});
  const int64_t run = batches.dims.at(-1);
  const int64_t x_size = spec.rows * spec.depth, y_size = spec.depth * spec.columns;
  const DenseTensor right = InPrecision(ctx, y, x.dtype());
  const FloatOutput output(ctx, out);
  for (int64_t first = 0, count = spec.batch.Product(); first < count; first += run) {
    const Offsets<2> at = batches.At(first);
    Multiply(ctx,
             {run,
              spec.rows,
              spec.depth,
              spec.columns,
              spec.alpha,
              {Floats(x).From(at[0] * x_size), spec.depth, batches.strides[0].at(-1) * x_size},
              {Floats(right).From(at[1] * y_size), spec.transpose_y ? spec.depth : spec.columns,
               batches.strides[1].at(-1) * y_size, spec.transpose_y},
              output.From(first * spec.rows * spec.columns)});
  }
}

}  // namespace

SCULL_COMMON_KERNEL(_pack_matrix, PackMatrix, float);
SCULL_FLOATS_KERNEL(_linear, Linear);
SCULL_FLOATS_KERNEL(_matmul, FusedMatmul);

}  // namespace scull
