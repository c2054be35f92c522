// Selections that the host makes one element or row after another.

#include <algorithm>
#include <cstring>

#include "kernels/common/gemm.h"
#include "kernels/common/pick.h"
#include "kernels/common/strided.h"
#include "kernels/common/tensor/cast.h"
#include "ops/rules.h"

namespace scull {
namespace {

template <typename T, typename Context>
void MaskedSelect(const Context& ctx, const DenseTensor& x, const DenseTensor& mask,
                  DenseTensor* out) {
  const DDim dims = BroadcastShape(x.dims(), mask.dims());
  const DenseTensor stretched = DenseCopy(ctx, mask, dims, BroadcastStrides(mask.dims(), dims));
  const std::span chosen(static_cast<const uint8_t*>(stretched.raw_data()), stretched.numel());
  out->Resize({std::ssize(chosen) - std::ranges::count(chosen, 0)});

  const StridedSpace<1> space(dims, {BroadcastStrides(x.dims(), dims)});
  const size_t size = SizeOf(x.dtype());
  const auto* input = static_cast<const char*>(x.raw_data());
  auto* output = static_cast<char*>(ctx.Alloc(out));
  for (int64_t i = 0; i < std::ssize(chosen); ++i) {
    if (chosen[i] != 0) output = std::copy_n(input + space.At(i)[0] * size, size, output);
  }
}

template <typename T, typename Context>
void Nonzero(const Context& ctx, const DenseTensor& condition, DenseTensor* out) {
  const DenseTensor mask = CastTo(ctx, condition, DataType::kBool);
  const std::span values(static_cast<const uint8_t*>(mask.raw_data()), mask.numel());
  const DDim& dims = condition.dims();
  out->Resize({std::ssize(values) - std::ranges::count(values, 0), dims.size()});
  int64_t* row = ctx.template Alloc<int64_t>(out);
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    if (values[i] == 0) continue;
    for (int64_t axis = dims.size() - 1, rest = i; axis >= 0; rest /= dims[axis--]) {
      row[axis] = rest % dims[axis];
    }
    row += dims.size();
  }
}

template <typename T, typename Context>
void Multiplex(const Context& ctx, InputList x, const DenseTensor& ids, DenseTensor* out) {
  const size_t bytes = out->bytes() / ids.numel();
  auto* output = static_cast<char*>(ctx.Alloc(out));
  const IndexReader choices(ids);
  const IndexGuard guard = ctx.Guard("id of multiplex");
  for (int64_t row = 0; row < ids.numel() && guard.Within(choices[row], std::ssize(x)); ++row) {
    const auto* input = static_cast<const char*>(x[choices[row]].raw_data());
    std::memcpy(output + row * bytes, input + row * bytes, bytes);
  }
}

}  // namespace

SCULL_REGISTER_KERNEL(masked_select, CPU, ALL_LAYOUT, MaskedSelect, AnyType);
SCULL_REGISTER_KERNEL(where_index, CPU, ALL_LAYOUT, Nonzero, AnyType);
SCULL_REGISTER_KERNEL(multiplex, CPU, ALL_LAYOUT, Multiplex, AnyType);

}  // namespace scull
