#include <algorithm>

#include "framework/core/cpu_context.h"
#include "framework/registry/kernel_function.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Shape(const Context& ctx, const DenseTensor& input, DenseTensor* out) {
  if (out->dtype() == DataType::kInt64) {
    std::ranges::copy(input.dims(), ctx.template Alloc<int64_t>(out));
    return;
  }
  int32_t* sizes = ctx.template Alloc<int32_t>(out);
  for (const int64_t size : input.dims()) {
    SCULL_ENFORCE(std::in_range<int32_t>(size), "size ", size, " does not fit in int32");
    *sizes++ = static_cast<int32_t>(size);
  }
}

template <typename T, typename Context>
void Size(const Context& ctx, const DenseTensor& input, DenseTensor* out) {
  *ctx.template Alloc<int64_t>(out) = input.numel();
}

template <typename T, typename Context>
void IsEmpty(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  *ctx.template Alloc<bool>(out) = x.numel() == 0;
}

}  // namespace

SCULL_REGISTER_KERNEL(shape, CPU, ALL_LAYOUT, Shape, AnyType);
SCULL_REGISTER_KERNEL(size, CPU, ALL_LAYOUT, Size, AnyType);
SCULL_REGISTER_KERNEL(is_empty, CPU, ALL_LAYOUT, IsEmpty, AnyType);

}  // namespace scull
