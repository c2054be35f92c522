#include "ops/fused/transpose.h"
#include "kernels/common/strided.h"

namespace scull {
namespace {

template <typename T, typename Context>
void FusedTranspose(const Context& ctx, const DenseTensor& x, const fused::TransposeSpec& spec,
                    DenseTensor* out) {
  CopyStrided(ctx, out->dims(), x, {0, spec.strides}, out, {0, out->dims().Strides()});
}

}  // namespace

SCULL_COMMON_KERNEL(_transpose, FusedTranspose, float);

}  // namespace scull
