#include "kernels/common/complex.h"
#include "kernels/common/place.h"

namespace scull::math {
namespace {

template <typename T, typename Context>
void Kron(const Context& ctx, const DenseTensor& x, const DenseTensor& y, DenseTensor* out) {
  const DDim dims = out->dims();
  DDim block = y.dims();
  while (block.size() < dims.size()) block.insert(0, 1);
  const T* multiples = x.data<T>();
  const T* pattern = y.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const auto multiply = [=] SCULL_DEVICE(int64_t i) {
    int64_t in_x = 0, in_y = 0, x_stride = 1, y_stride = 1, rest = i;
    for (int axis = dims.size() - 1; axis >= 0; --axis) {
      const int64_t position = rest % dims[axis];
      rest /= dims[axis];
      in_x += position / block[axis] * x_stride;
      in_y += position % block[axis] * y_stride;
      x_stride *= dims[axis] / block[axis];
      y_stride *= block[axis];
    }
    output[i] = multiples[in_x] * pattern[in_y];
  };
  ctx.Launch(out->numel(), multiply, 1 + 10.0 * dims.size());
}

}  // namespace

SCULL_COMMON_KERNEL(kron, Kron, SCULL_NUMBERS, complex64, complex128);

}  // namespace scull::math
