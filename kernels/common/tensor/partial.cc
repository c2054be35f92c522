#include "kernels/common/strided.h"

namespace scull {
namespace {

int64_t FirstColumn(const DenseTensor& x, int start) {
  return start < 0 ? start + x.dims()[1] : start;
}

template <typename T, typename Context>
void PartialConcat(const Context& ctx, InputList inputs, int start, DenseTensor* out) {
  const DDim part = {out->dims()[0], out->dims()[1] / std::ssize(inputs)};
  ctx.Alloc(out);
  Window to{0, out->dims().Strides()};
  for (const DenseTensor& x : inputs) {
    CopyStrided(ctx, part, x, {FirstColumn(x, start), x.dims().Strides()}, out, to);
    to.first += part[1];
  }
}

template <typename T, typename Context>
void PartialSum(const Context& ctx, InputList inputs, int start, DenseTensor* out) {
  T* sums = ctx.template Alloc<T>(out);
  Fill(ctx, out, 0);
  const int64_t length = out->dims()[1], width = inputs[0].dims()[1];
  for (const DenseTensor& x : inputs) {
    const T* input = x.data<T>() + FirstColumn(x, start);
    ctx.Launch(out->numel(),
               [=] SCULL_DEVICE(int64_t i) { sums[i] += input[i / length * width + i % length]; });
  }
}

}  // namespace

SCULL_COMMON_KERNEL(partial_concat, PartialConcat, AnyType);
SCULL_COMMON_KERNEL(partial_sum, PartialSum, SCULL_NUMBERS);

}  // namespace scull
