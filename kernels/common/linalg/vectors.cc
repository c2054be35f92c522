#include <algorithm>
#include <cmath>

#include "kernels/common/complex.h"
#include "kernels/common/place.h"
#include "ops/math/reduce.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Cross(const Context& ctx, const DenseTensor& x, const DenseTensor& y, int axis,
           DenseTensor* out) {
  const DDim& dims = x.dims();
  const int64_t along = axis == DDim::kMaxRank ? std::ranges::find(dims, 3) - dims.begin() : axis;
  const int64_t step = AxisLines(dims, along).inner;
  const T* a = x.data<T>();
  const T* b = y.data<T>();
  T* output = ctx.template Alloc<T>(out);
  ctx.Launch(x.numel(), [=] SCULL_DEVICE(int64_t i) {
    const int64_t k = i / step % 3;
    const int64_t next = i + ((k + 1) % 3 - k) * step, last = i + ((k + 2) % 3 - k) * step;
    output[i] = a[next] * b[last] - a[last] * b[next];
  });
}

template <typename T, typename Context>
void CosineOfRows(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                  DenseTensor* out) {
  const int64_t length = x.numel() / out->numel(), y_step = y.dims()[0] == 1 ? 0 : length;
  const T* left = x.data<T>();
  const T* right = y.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const auto compare = [=] SCULL_DEVICE(int64_t row) {
    double xx = 0, xy = 0, yy = 0;
    for (int64_t k = 0; k < length; ++k) {
      const double a = left[row * length + k], b = right[row * y_step + k];
      xx += a * a;
      xy += a * b;
      yy += b * b;
    }
    output[row] = static_cast<T>(xy / std::sqrt(xx * yy));
  };
  ctx.Launch(out->numel(), compare, static_cast<double>(length));
}

}  // namespace

SCULL_COMMON_KERNEL(cross, Cross, SCULL_NUMBERS, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(cos_sim, CosineOfRows, float);

}  // namespace scull
