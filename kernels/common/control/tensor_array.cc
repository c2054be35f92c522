#include "kernels/common/strided.h"

namespace scull {
namespace {

// A shape rule cannot see into an array, so the checks are here.
template <typename T, typename Context>
void ArrayToTensor(const Context& ctx, const Variable& x, int axis, bool use_stack,
                   DenseTensor* out, DenseTensor* sizes_out) {
  SCULL_ENFORCE(x.IsInitialized() && !x.Get<TensorArray>().empty(), "the array is empty");
  const auto& array = x.Get<TensorArray>();
  for (size_t i = 0; i < array.size(); ++i) {
    SCULL_ENFORCE(array[i].initialized(), "entry ", i, " was never written");
  }
  const DenseTensor& first = array.front();
  DDim dims = first.dims();
  if (use_stack) dims.push_back(0);
  axis = dims.Axis(axis);
  const auto part_dims = [&](const DenseTensor& entry) {
    DDim part = entry.dims();
    if (use_stack) part.insert(axis, 1);
    return part;
  };

  dims = part_dims(first);
  dims[axis] = 0;
  std::vector<int32_t> sizes;
  for (const DenseTensor& entry : array) {
    DDim expected = dims;
    const bool is_alike = entry.dtype() == first.dtype() && entry.rank() == first.rank();
    if (is_alike) expected[axis] = part_dims(entry)[axis];
    SCULL_ENFORCE(is_alike && part_dims(entry) == expected && expected[axis] <= INT32_MAX, "entry ",
                  sizes.size(), " is ", entry, ", which does not join ", first);
    dims[axis] += expected[axis];
    sizes.push_back(static_cast<int32_t>(axis < entry.rank() ? entry.dims()[axis] : 1));
  }

  DenseTensor joined(first.dtype(), dims);
  ctx.Alloc(&joined);
  Window to{0, dims.Strides()};
  for (const DenseTensor& entry : array) {
    const DDim part = part_dims(entry);
    if (entry.numel() == 0) continue;
    CopyStrided(ctx, part, entry.place() == ctx.place() ? entry : CopyTo(entry, ctx.place()),
                {0, part.Strides()}, &joined, to);
    to.first += part[axis] * to.strides[axis];
  }
  *out = std::move(joined);
  *sizes_out = MakeTensor({std::ssize(sizes)}, sizes);
}

}  // namespace

SCULL_COMMON_KERNEL(tensor_array_to_tensor, ArrayToTensor, AnyType);

}  // namespace scull
