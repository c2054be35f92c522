#include "kernels/common/walk.h"

namespace scull {

SCULL_COMMON_KERNEL(transpose2, Along<TransposeWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(flip, Along<FlipWalk>::Read, AnyType);

}  // namespace scull
