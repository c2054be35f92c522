#include "framework/core/cpu_context.h"
#include "framework/registry/kernel_function.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Fetch(const Context&, const DenseTensor& x, int column, Variable* list) {
  constexpr int kMostOutputs = 1 << 20;
  SCULL_ENFORCE_LT(column, kMostOutputs, "column");
  TensorArray& outputs = *list->GetMutable<TensorArray>();
  if (std::ssize(outputs) <= column) outputs.resize(column + 1);
  outputs[column] = x;
}

}  // namespace

SCULL_REGISTER_KERNEL(fetch, CPU, ALL_LAYOUT, Fetch, AnyType);

}  // namespace scull
