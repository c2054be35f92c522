#include <algorithm>
#include <cmath>

#include "kernels/common/strided.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

// On the CPU, because without `maxlen` the lengths decide the shape.
template <typename T, typename Context>
void SequenceMask(const Context& ctx, const DenseTensor& x, int64_t steps, DenseTensor* y) {
  const DenseTensor lengths = TransDataType(x, DataType::kFloat64);
  const std::span<const double> values(lengths.data<double>(), lengths.numel());
  if (steps < 0) {
    steps = values.empty() ? 0 : ConvertElement<int64_t>(std::max(0.0, std::ranges::max(values)));
  }
  DDim dims = x.dims();
  dims.push_back(steps);
  ctx.Alloc(&y->Resize(dims));
  if (y->numel() == 0) return;
  Fill(ctx, y, 0);
  DenseTensor ones(y->dtype(), {});
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    if (!(values[i] > 0)) continue;
    ones.Resize({std::min(steps, ConvertElement<int64_t>(std::ceil(values[i])))});
    ones.ShareBufferWith(*y, i * steps);
    Fill(ctx, &ones, 1);
  }
}

}  // namespace

SCULL_REGISTER_KERNEL(sequence_mask, CPU, ALL_LAYOUT, SequenceMask, AnyType);

}  // namespace scull
