#include "kernels/common/place.h"

namespace scull {
namespace {

// The shape rule has done all the work.
template <typename T, typename Context>
void View(const Context&, const DenseTensor& x, DenseTensor* out) {
  out->ShareBufferWith(x);
}

}  // namespace

SCULL_COMMON_KERNEL(assign, View, AnyType);
SCULL_COMMON_KERNEL(reshape2, View, AnyType);
SCULL_COMMON_KERNEL(squeeze2, View, AnyType);
SCULL_COMMON_KERNEL(unsqueeze2, View, AnyType);
SCULL_COMMON_KERNEL(flatten2, View, AnyType);
SCULL_COMMON_KERNEL(flatten_contiguous_range, View, AnyType);
SCULL_COMMON_KERNEL(sequence_reshape, View, AnyType);
SCULL_COMMON_KERNEL(print, View, AnyType);

}  // namespace scull
