#include "kernels/common/binary.h"
#include "kernels/common/widened.h"

namespace scull::math {
namespace {

SCULL_BINARY_FUNCTOR(FMax, T, x > y || IsNan(y) ? x : y);
SCULL_BINARY_FUNCTOR(FMin, T, x < y || IsNan(y) ? x : y);
SCULL_BINARY_FUNCTOR(Heaviside, T, x == 0 ? y : T(x > 0));
SCULL_BINARY_FUNCTOR(CopySign, T, std::copysign(x, y));
SCULL_BINARY_FUNCTOR(CopyIntegerSign, T, (x < 0) == (y < 0) ? x : 0 - x);
SCULL_BINARY_FUNCTOR(TruncDiv, T, std::trunc(x / y));
SCULL_BINARY_FUNCTOR(Atan2, T, std::atan2(x, y));

template <typename T>
struct FloorDiv {
  SCULL_DEVICE T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      return Div<T>()(x, y) - ((x < 0) != (y < 0) && Mod<T>()(x, y) != 0);
    } else {
      if (y == 0) return x / y;
      // Not floor(x / y): the division may round up to a whole number.
      const T rest = std::fmod(x, y);
      return std::round((x - rest) / y) - (rest != 0 && (rest < 0) != (y < 0));
    }
  }
};

// What is left once the nearest multiple of y, by a number with whole parts, is taken away.
template <typename T>
struct ComplexMod {
  SCULL_DEVICE T operator()(T x, T y) const {
    const T quotient = x / y;
    return x - T(std::round(quotient.real), std::round(quotient.imag)) * y;
  }
};

template <typename T>
struct ReportZero {
  SCULL_DEVICE void operator()(int64_t i) const {
    if (divisor[i] == 0) guard.Within(0, -1);  // a size of -1 reports only the text
  }
  const T* divisor;
  IndexGuard guard;
};

template <template <typename> class Functor>
struct Division {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                     const BinaryWalk& walk, DenseTensor* out) {
    if constexpr (std::is_integral_v<T>) {
      const DenseTensor divisor = CastTo(ctx, y, x.dtype());
      const IndexGuard guard = ctx.Guard("integer division by zero");
      ctx.Launch(y.numel(), ReportZero<T>{divisor.data<T>(), guard});
    }
    MapPairs<T>(ctx, x, y, walk, Functor<T>(), out);
  }
};

// X's dtype chooses the kernel, but a complex Y makes the work complex.
template <typename Kernels>
struct Promoting {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                     const BinaryWalk& walk, DenseTensor* out) {
    switch (out->dtype()) {
      case DataType::kComplex64:
        return Kernels::template Kernel<complex64>(ctx, x, y, walk, out);
      case DataType::kComplex128:
        return Kernels::template Kernel<complex128>(ctx, x, y, walk, out);
      default:
        return Kernels::template Kernel<T>(ctx, x, y, walk, out);
    }
  }
};

template <typename T, typename Context>
void Atan2OfIntegers(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                     const BinaryWalk& walk, DenseTensor* out) {
  MapPairs<double>(ctx, x, y, walk, Atan2<double>(), out);
}

template <typename T, typename Context>
void AddAll(const Context& ctx, InputList terms, DenseTensor* out) {
  T* total = ctx.template Alloc<T>(out);
  const T* so_far = nullptr;
  for (const DenseTensor& term : terms) {
    if (term.numel() == 0) continue;
    const T* addend = term.data<T>();
    if (so_far == nullptr) {
      so_far = addend;
      continue;
    }
    ctx.Launch(out->numel(), [=] SCULL_DEVICE(int64_t i) { total[i] = so_far[i] + addend[i]; });
    so_far = total;
  }
  if (so_far != total) ctx.Copy(total, so_far, out->bytes());
}

template <typename T, typename Context>
void Lerp(const Context& ctx, const DenseTensor& x, const DenseTensor& y, const DenseTensor& weight,
          DenseTensor* out) {
  const T* from = x.data<T>();
  const T* to = y.data<T>();
  const T* share = weight.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const DDim& dims = out->dims();
  const StridedSpace<3> space(dims,
                              {BroadcastStrides(x.dims(), dims), BroadcastStrides(y.dims(), dims),
                               BroadcastStrides(weight.dims(), dims)});
  LaunchStrided(ctx, space, [=] SCULL_DEVICE(int64_t i, const Offsets<3>& at) {
    output[i] = from[at[0]] + share[at[2]] * (to[at[1]] - from[at[0]]);
  });
}

}  // namespace

SCULL_COMMON_KERNEL(elementwise_add, Promoting<Binary<Add>>::Kernel, SCULL_NUMBERS, uint8_t,
                    SCULL_COMPLEXES);
SCULL_WIDENED_KERNEL(elementwise_add, Promoting<Binary<Add>>::Kernel, int32_t, bool, int8_t,
                     int16_t);
SCULL_COMMON_KERNEL(elementwise_sub, Promoting<Binary<Sub>>::Kernel, SCULL_NUMBERS,
                    SCULL_COMPLEXES);
SCULL_WIDENED_KERNEL(elementwise_sub, Promoting<Binary<Sub>>::Kernel, int32_t,
                     SCULL_NARROW_INTEGERS);
SCULL_COMMON_KERNEL(elementwise_mul, Promoting<Binary<Mul>>::Kernel, SCULL_NUMBERS, uint8_t,
                    SCULL_COMPLEXES);
SCULL_WIDENED_KERNEL(elementwise_mul, Promoting<Binary<Mul>>::Kernel, int32_t, bool, int8_t,
                     int16_t);
SCULL_COMMON_KERNEL(elementwise_div, Promoting<Division<Div>>::Kernel, SCULL_NUMBERS,
                    SCULL_COMPLEXES);
SCULL_WIDENED_KERNEL(elementwise_div, Promoting<Division<Div>>::Kernel, int32_t, bool,
                     SCULL_NARROW_INTEGERS);
SCULL_COMMON_KERNEL(trunc_divide, Binary<TruncDiv>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(trunc_divide, Division<Div>::Kernel, int32_t, int64_t);
SCULL_WIDENED_KERNEL(trunc_divide, Division<Div>::Kernel, int32_t, SCULL_NARROW_INTEGERS);
SCULL_COMMON_KERNEL(elementwise_mod, Division<Mod>::Kernel, SCULL_NUMBERS);
SCULL_COMPLEX_KERNEL(elementwise_mod, Binary<ComplexMod>::Kernel);
SCULL_COMMON_KERNEL(elementwise_floordiv, Division<FloorDiv>::Kernel, SCULL_NUMBERS);
SCULL_WIDENED_KERNEL(elementwise_floordiv, Division<FloorDiv>::Kernel, int32_t,
                     SCULL_NARROW_INTEGERS);
SCULL_COMMON_KERNEL(elementwise_pow, Binary<Pow>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(elementwise_max, Binary<Max>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(elementwise_min, Binary<Min>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(elementwise_fmax, Binary<FMax>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(elementwise_fmax, Binary<Max>::Kernel, int32_t, int64_t);
SCULL_COMMON_KERNEL(elementwise_fmin, Binary<FMin>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(elementwise_fmin, Binary<Min>::Kernel, int32_t, int64_t);
SCULL_COMMON_KERNEL(elementwise_heaviside, Binary<Heaviside>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(copysign, Binary<CopySign>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(copysign, Binary<CopyIntegerSign>::Kernel, int32_t, int64_t);
SCULL_WIDENED_KERNEL(copysign, Binary<CopyIntegerSign>::Kernel, int32_t, bool,
                     SCULL_NARROW_INTEGERS);
SCULL_COMMON_KERNEL(atan2, Binary<Atan2>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(atan2, Atan2OfIntegers, int32_t, int64_t);
SCULL_COMMON_KERNEL(sum, AddAll, SCULL_NUMBERS, SCULL_COMPLEXES);
SCULL_COMMON_KERNEL(lerp, Lerp, SCULL_REALS);

}  // namespace scull::math
