#include "kernels/common/nn/direct_conv.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Conv(const Context& ctx, const DenseTensor& input, const DenseTensor& filter,
          const DenseTensor* bias, const ConvSpec& conv, DenseTensor* output) {
  ConvolveDirectly(ctx, conv, input.data<T>(), filter.data<T>(), bias ? bias->data<T>() : nullptr,
                   ctx.template Alloc<T>(output));
}

}  // namespace

SCULL_COMMON_KERNEL(conv2d, Conv, SCULL_REALS);
SCULL_COMMON_KERNEL(depthwise_conv2d, Conv, SCULL_REALS);
SCULL_COMMON_KERNEL(conv3d, Conv, SCULL_REALS);
SCULL_COMMON_KERNEL(conv2d_transpose, Conv, SCULL_REALS);
SCULL_COMMON_KERNEL(depthwise_conv2d_transpose, Conv, SCULL_REALS);
SCULL_COMMON_KERNEL(conv3d_transpose, Conv, SCULL_REALS);

}  // namespace scull
