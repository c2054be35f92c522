#include "ops/math/einsum.h"

#include "kernels/common/complex.h"
#include "kernels/common/gemm.h"
#include "kernels/common/strided.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Einsum(const Context& ctx, InputList operands, const EinsumSpec& spec, DenseTensor* out) {
  const DenseTensor x = DenseCopy(ctx, operands[0], spec.x.dims, spec.x.strides);
  DenseTensor y(x.dtype(), spec.y.dims), product(x.dtype(), spec.product.dims);
  if (operands.size() == 2) {
    y = DenseCopy(ctx, operands[1], spec.y.dims, spec.y.strides);
  } else {
    Fill(ctx, &y, 1);
  }
  MultiplyDense<T>(ctx, {spec.batch, spec.rows, spec.depth, spec.columns}, x, y, &product);
  CopyStrided(ctx, product.dims(), product, {0, product.dims().Strides()}, out,
              {0, spec.product.strides});
}

}  // namespace

SCULL_COMMON_KERNEL(einsum, Einsum, SCULL_NUMBERS, SCULL_COMPLEXES);

}  // namespace scull
