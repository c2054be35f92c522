#include "kernels/common/walk.h"

namespace scull {

SCULL_COMMON_KERNEL(expand_v2, Along<ExpandWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(expand_as_v2, Along<ExpandWalk>::ReadLike, AnyType);

}  // namespace scull
