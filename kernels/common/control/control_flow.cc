#include "kernels/common/strided.h"

namespace scull {

SCULL_COMMON_KERNEL(print, View, AnyType);

}  // namespace scull
