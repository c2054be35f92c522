// Powers of complex tensors.

#include "kernels/common/binary.h"
#include "kernels/common/widened.h"
#include "kernels/cpu/complex_functions.h"

namespace scull {
namespace {

template <typename T>
struct ComplexPow {
  T operator()(T x, T y) const {
    const StdComplex z = std::pow(StdComplex(x.real, x.imag), StdComplex(y.real, y.imag));
    return {z.real(), z.imag()};
  }
};

}  // namespace

SCULL_COMPLEX_KERNEL(elementwise_pow, Binary<ComplexPow>::Kernel);

}  // namespace scull
