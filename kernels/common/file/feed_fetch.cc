#include "kernels/common/place.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Feed(const Context& ctx, const Variable& list, int column, DenseTensor* out) {
  const auto& inputs = list.Get<TensorArray>();
  SCULL_ENFORCE_LT(column, inputs.size(), "column");
  if (inputs[column].place() == ctx.place()) {
    *out = inputs[column];
  } else {
    DeviceContextPool::Instance().Copy(inputs[column], ctx.place(), out);
  }
}

}  // namespace

SCULL_COMMON_KERNEL(feed, Feed, AnyType);

}  // namespace scull
