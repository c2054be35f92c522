#include "ops/nn/patches.h"

#include "kernels/common/complex.h"
#include "kernels/common/pick.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Unfold(const Context& ctx, const DenseTensor& x, const PatchSpec& spec, DenseTensor* out) {
  const auto source = [=] SCULL_DEVICE(int64_t i) -> int64_t {
    const int64_t patches = spec.count[0] * spec.count[1];
    const int64_t area = spec.kernel[0] * spec.kernel[1];
    const int64_t patch = i % patches;
    const int64_t tap = i / patches % area;
    const int64_t row = patch / spec.count[1] * spec.stride[0] +
                        tap / spec.kernel[1] * spec.dilation[0] - spec.before[0];
    const int64_t column = patch % spec.count[1] * spec.stride[1] +
                           tap % spec.kernel[1] * spec.dilation[1] - spec.before[1];
    if (row < 0 || row >= spec.image[0] || column < 0 || column >= spec.image[1]) return -1;
    return (i / patches / area * spec.image[0] + row) * spec.image[1] + column;
  };
  PickRows(ctx, x, 1, source, out);
}

// The patch whose tap lies on `position` along one axis, or -1.
SCULL_DEVICE int64_t PatchAt(const PatchSpec& spec, int axis, int64_t position, int64_t tap) {
  const int64_t start = position + spec.before[axis] - tap * spec.dilation[axis];
  const int64_t patch = start / spec.stride[axis];
  return start >= 0 && patch * spec.stride[axis] == start && patch < spec.count[axis] ? patch : -1;
}

template <typename T, typename Context>
void Fold(const Context& ctx, const DenseTensor& x, const PatchSpec& spec, DenseTensor* out) {
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const auto sum_taps = [=] SCULL_DEVICE(int64_t i) {
    const int64_t plane = i / spec.image[1] / spec.image[0];
    T sum = 0;
    for (int64_t down = 0; down < spec.kernel[0]; ++down) {
      const int64_t row = PatchAt(spec, 0, i / spec.image[1] % spec.image[0], down);
      for (int64_t across = 0; row >= 0 && across < spec.kernel[1]; ++across) {
        const int64_t column = PatchAt(spec, 1, i % spec.image[1], across);
        const int64_t tap = (plane * spec.kernel[0] + down) * spec.kernel[1] + across;
        if (column >= 0) sum += input[(tap * spec.count[0] + row) * spec.count[1] + column];
      }
    }
    output[i] = sum;
  };
  ctx.Launch(out->numel(), sum_taps, 10 * static_cast<double>(spec.kernel[0] * spec.kernel[1]));
}

}  // namespace

SCULL_COMMON_KERNEL(unfold, Unfold, AnyType);
SCULL_COMMON_KERNEL(fold, Fold, SCULL_REALS, SCULL_COMPLEXES);

}  // namespace scull
