#include "ops/tensor/creation.h"
#include "framework/core/cpu_context.h"
#include "framework/registry/kernel_function.h"

namespace scull {
namespace {

template <typename T, typename Context>
void TriangleIndices(const Context& ctx, const TriangleSpec& spec, DenseTensor* out) {
  T* output = ctx.template Alloc<T>(out);
  const int64_t first_row = spec.is_lower ? std::max<int64_t>(-spec.offset, 0) : 0;
  for (int64_t row = first_row, written = 0; written < spec.count; ++row) {
    const int64_t diagonal = row + spec.offset;
    const int64_t begin = spec.is_lower ? 0 : std::max<int64_t>(diagonal, 0);
    const int64_t end = spec.is_lower ? std::min(diagonal + 1, spec.columns) : spec.columns;
    for (int64_t column = begin; column < end; ++column, ++written) {
      output[written] = static_cast<T>(row);
      output[spec.count + written] = static_cast<T>(column);
    }
  }
}

}  // namespace

SCULL_REGISTER_KERNEL(tril_indices, CPU, ALL_LAYOUT, TriangleIndices, int32_t, int64_t);
SCULL_REGISTER_KERNEL(triu_indices, CPU, ALL_LAYOUT, TriangleIndices, int32_t, int64_t);

}  // namespace scull
