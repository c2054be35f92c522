#include "kernels/common/complex.h"
#include "kernels/common/place.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Scale(const Context& ctx, const DenseTensor& x, Scalar scale, double bias,
           bool bias_after_scale, DenseTensor* out) {
  SCULL_ENFORCE(kIsComplex<T> || scale.imaginary == 0, "only a complex X takes a complex scale");
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const T factor = ElementFrom<T>(scale);
  const T before = ElementFrom<T>(bias_after_scale ? 0 : bias);
  const T after = ElementFrom<T>(bias_after_scale ? bias : 0);
  ctx.Launch(x.numel(),
             [=] SCULL_DEVICE(int64_t i) { output[i] = (input[i] + before) * factor + after; });
}

}  // namespace

SCULL_COMMON_KERNEL(scale, Scale, SCULL_NUMBERS, bool, int8_t, uint8_t, int16_t, SCULL_COMPLEXES);

}  // namespace scull
