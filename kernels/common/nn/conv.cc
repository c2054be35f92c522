#include "kernels/common/nn/direct_conv.h"

namespace scull {

SCULL_COMMON_KERNEL(conv2d, DirectConv, SCULL_REALS);
SCULL_COMMON_KERNEL(depthwise_conv2d, DirectConv, SCULL_REALS);
SCULL_COMMON_KERNEL(conv3d, DirectConv, SCULL_REALS);
SCULL_COMMON_KERNEL(conv2d_transpose, DirectConv, SCULL_REALS);
SCULL_COMMON_KERNEL(depthwise_conv2d_transpose, DirectConv, SCULL_REALS);
SCULL_COMMON_KERNEL(conv3d_transpose, DirectConv, SCULL_REALS);

}  // namespace scull
