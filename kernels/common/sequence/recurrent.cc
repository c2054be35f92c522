#include <cmath>

#include "kernels/common/place.h"

namespace scull {
namespace {

template <typename T, typename Context>
void LstmUnit(const Context& ctx, const DenseTensor& x, const DenseTensor& c_prev,
              float forget_bias, DenseTensor* c, DenseTensor* h) {
  const T* input = x.data<T>();
  const T* previous = c_prev.data<T>();
  T* cell = ctx.template Alloc<T>(c);
  T* hidden = ctx.template Alloc<T>(h);
  const int64_t size = c_prev.dims()[1];
  ctx.Launch(c_prev.numel(), [=] SCULL_DEVICE(int64_t i) {
    const T* gates = input + i / size * 4 * size + i % size;
    cell[i] = previous[i] / (1 + std::exp(-gates[size] - forget_bias)) +
              std::tanh(gates[3 * size]) / (1 + std::exp(-gates[0]));
    hidden[i] = std::tanh(cell[i]) / (1 + std::exp(-gates[2 * size]));
  });
}

}  // namespace

SCULL_COMMON_KERNEL(lstm_unit, LstmUnit, float);

}  // namespace scull
