#include "kernels/common/place.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Scale(const Context& ctx, const DenseTensor& x, double scale, double bias,
           bool bias_after_scale, DenseTensor* out) {
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const T factor = ConvertElement<T>(scale);
  const T before = ConvertElement<T>(bias_after_scale ? 0 : bias);
  const T after = ConvertElement<T>(bias_after_scale ? bias : 0);
  ctx.Launch(x.numel(),
             [=] SCULL_DEVICE(int64_t i) { output[i] = (input[i] + before) * factor + after; });
}

}  // namespace

SCULL_COMMON_KERNEL(scale, Scale, SCULL_NUMBERS, int8_t, uint8_t);

}  // namespace scull
