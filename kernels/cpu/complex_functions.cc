#include "kernels/cpu/complex_functions.h"

#include "kernels/common/tensor/cast.h"

namespace scull {

void MapComplex(const CPUContext& ctx, const DenseTensor& x,
                FunctionRef<StdComplex(StdComplex)> function, DenseTensor* out) {
  const DenseTensor wide = CastTo(ctx, x, DataType::kComplex128);
  DenseTensor result(wide.dtype(), wide.dims());
  const auto* input = wide.data<complex128>();
  auto* output = ctx.Alloc<complex128>(&result);
  const auto evaluate = [=](int64_t i) {
    const StdComplex z = function({input[i].real, input[i].imag});
    output[i] = {z.real(), z.imag()};
  };
  ctx.Launch(x.numel(), evaluate, 100);
  out->ShareBufferWith(CastTo(ctx, result, x.dtype()));
}

}  // namespace scull
