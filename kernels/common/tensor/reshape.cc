#include "kernels/common/strided.h"

namespace scull {

SCULL_COMMON_KERNEL(assign, View, AnyType);
SCULL_COMMON_KERNEL(reshape2, View, AnyType);
SCULL_COMMON_KERNEL(squeeze2, View, AnyType);
SCULL_COMMON_KERNEL(unsqueeze2, View, AnyType);
SCULL_COMMON_KERNEL(flatten2, View, AnyType);
SCULL_COMMON_KERNEL(flatten_contiguous_range, View, AnyType);

}  // namespace scull
