#include "kernels/common/complex.h"

#include <numbers>

#include "kernels/common/binary.h"
#include "kernels/common/unary.h"

namespace scull::math {
namespace {

SCULL_BINARY_FUNCTOR(FromParts, Complex<T>, Complex<T>(x, y));
SCULL_UNARY_FUNCTOR(RealPart, typename T::Part, x.real);
SCULL_UNARY_FUNCTOR(ImaginaryPart, typename T::Part, x.imag);
SCULL_UNARY_FUNCTOR(Conjugate, T, x.Conjugate());

template <typename T>
struct AngleOf {
  SCULL_DEVICE auto operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      return x.Angle();
    } else {
      return keeps_nan && IsNan(x) ? x : static_cast<T>(x < 0 ? std::numbers::pi : 0);
    }
  }
  bool keeps_nan;
};

template <typename T, typename Context>
void Angle(const Context& ctx, const DenseTensor& x, bool keeps_nan, DenseTensor* out) {
  MapElements<T>(ctx, x, AngleOf<T>{keeps_nan}, out);
}

template <typename T, typename Context>
void SameBytes(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  // Kernels move a complex element as one word, so a view must not start in the middle of one.
  if (reinterpret_cast<uintptr_t>(x.raw_data()) % SizeOf(out->dtype()) == 0) {
    return Reinterpret(x, out);
  }
  ctx.Copy(ctx.Alloc(out), x.raw_data(), x.bytes());
}

}  // namespace

SCULL_COMMON_KERNEL(complex, Binary<FromParts>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(real, Unary<RealPart>::Kernel, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(imag, Unary<ImaginaryPart>::Kernel, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(conj, Unary<Conjugate>::Kernel, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(conj, View, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(angle, Angle, SCULL_REALS, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(as_real, SameBytes, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(as_complex, SameBytes, SCULL_REALS);

}  // namespace scull::math
