#include "ops/fused/matmul.h"
#include "kernels/common/device/epilogue.h"
#include "kernels/common/gemm.h"
#include "kernels/common/strided.h"

namespace scull {
namespace {

template <typename T, typename Context>
void PackMatrix(const Context& ctx, const DenseTensor& matrix, const DenseTensor* scale,
                int64_t depth, int64_t columns, bool transposed, DenseTensor* out) {
  const DenseTensor upright =
      transposed ? DenseCopy(ctx, matrix, {depth, columns}, {1, depth}) : matrix;
  PackWeight(ctx, upright, scale, columns, 1, out);
}

template <typename T, typename Context>
void Linear(const Context& ctx, const DenseTensor& x, const DenseTensor& matrix,
            const DenseTensor* bias, const DenseTensor* slopes, const DenseTensor* residual,
            const fused::LinearSpec& spec, DenseTensor* out) {
  SCULL_ENFORCE_GE(matrix.numel(), spec.depth * spec.columns, "size of the packed matrix");
  WithEpilogue(ctx, spec.result, {bias, slopes, residual}, spec.activation, out,
               [&](float* output, const Epilogue& epilogue) {
                 const MatrixBatch<T> a{x.data<T>(), spec.depth, 0, false};
                 const MatrixBatch<T> b{matrix.data<T>(), spec.columns, 0, false};
                 BatchedGemm<T>(ctx, {1, spec.rows, spec.depth, spec.columns, 1, a, b, output});
                 ApplyEpilogue(ctx, epilogue, output, spec.rows * spec.columns, spec.columns,
                               output);
               });
}

}  // namespace

SCULL_COMMON_KERNEL(_pack_matrix, PackMatrix, float);
SCULL_COMMON_KERNEL(_linear, Linear, float);

}  // namespace scull
