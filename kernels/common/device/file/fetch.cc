#include "framework/core/device_queue.h"
#include "kernels/common/place.h"

namespace scull {
namespace {

// A copy, since a slot that the host kept would have to be replaced in the next run.
template <typename T, typename Context>
void FetchOnDevice(const Context& ctx, const DenseTensor& x, int column, Variable* list) {
  list->GetMutable<TensorArray>()->at(column) = CopyForOthers(ctx, x);
}

}  // namespace

SCULL_COMMON_KERNEL(_fetch_on_device, FetchOnDevice, AnyType);

}  // namespace scull
