#include "kernels/common/walk.h"

namespace scull {

SCULL_COMMON_KERNEL(_strided_view, Along<StridedViewWalk>::Read, AnyType);

}  // namespace scull
