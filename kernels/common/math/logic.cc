#include "kernels/common/binary.h"
#include "kernels/common/reduce.h"
#include "kernels/common/unary.h"
#include "kernels/common/widened.h"

namespace scull::math {
namespace {

// Paddle takes reals within 1e-8 of each other to be equal.
template <typename T>
struct Equal {
  SCULL_DEVICE bool operator()(T x, T y) const {
    if constexpr (std::is_floating_point_v<T>) return x == y || std::abs(x - y) < 1e-8;
    return x == y;
  }
};

// clang-format off
SCULL_BINARY_FUNCTOR(NotEqual, bool, !Equal<T>()(x, y));
SCULL_BINARY_FUNCTOR(Less, bool, x < y);
SCULL_BINARY_FUNCTOR(LessEqual, bool, x <= y);
SCULL_BINARY_FUNCTOR(Greater, bool, x > y);
SCULL_BINARY_FUNCTOR(GreaterEqual, bool, x >= y);
SCULL_UNARY_FUNCTOR(NanTest, bool, IsNan(x));
SCULL_UNARY_FUNCTOR(InfinityTest, bool, std::isinf(static_cast<double>(x)));
SCULL_UNARY_FUNCTOR(FiniteTest, bool, std::isfinite(static_cast<double>(x)));
SCULL_UNARY_FUNCTOR(InfinitePartTest, bool, std::isinf(x.real) || std::isinf(x.imag));
SCULL_UNARY_FUNCTOR(FinitePartsTest, bool, std::isfinite(x.real) && std::isfinite(x.imag));
SCULL_UNARY_FUNCTOR(Not, bool, !x);
SCULL_UNARY_FUNCTOR(Complement, T, ~x);
// clang-format on

template <template <typename> class Functor>
struct Logical {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                     const BinaryWalk& walk, DenseTensor* out) {
    MapPairs<bool>(ctx, x, y, walk, Functor<bool>(), out);
  }
};

template <typename T, typename Context>
void LogicalNot(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  MapElements<bool>(ctx, CastTo(ctx, x, DataType::kBool), Not<bool>(), out);
}

// A count that is negative or too large shifts every bit out.
template <typename T>
SCULL_DEVICE bool IsShiftCount(T count) {
  return static_cast<uint64_t>(count) < 8 * sizeof(T);
}

SCULL_BINARY_FUNCTOR(ShiftLeft, T, IsShiftCount(y) ? T(static_cast<uint64_t>(x) << y) : T(0));

template <typename T>
struct ShiftRightBy {
  SCULL_DEVICE T operator()(T x, T y) const {
    if (!IsShiftCount(y)) return keeps_sign && static_cast<int64_t>(x) < 0 ? T(-1) : T(0);
    return static_cast<T>(keeps_sign ? x >> y : T(static_cast<std::make_unsigned_t<T>>(x) >> y));
  }
  bool keeps_sign;
};

template <typename T, typename Context>
void ShiftRight(const Context& ctx, const DenseTensor& x, const DenseTensor& y, int axis,
                bool is_arithmetic, DenseTensor* out) {
  const BinaryWalk walk(x.dims(), y.dims(), axis);
  MapPairs<T>(ctx, x, y, walk, ShiftRightBy<T>{is_arithmetic}, out);
}

struct Close {
  static SCULL_DEVICE double Size(double x) { return std::abs(x); }
  static SCULL_DEVICE double Size(complex128 x) { return x.Magnitude(); }

  template <typename T>
  SCULL_DEVICE bool operator()(T x, T y) const {
    if (IsNan(x) || IsNan(y)) return equal_nan && IsNan(x) && IsNan(y);
    const double distance = Size(x - y);
    return x == y || (std::isfinite(distance) && distance <= atol + rtol * Size(y));
  }

  double rtol, atol;
  bool equal_nan;
};

template <typename T, typename Context>
void IsClose(const Context& ctx, const DenseTensor& x, const DenseTensor& y, int axis, double rtol,
             double atol, bool equal_nan, DenseTensor* out) {
  const BinaryWalk walk(x.dims(), y.dims(), axis);
  const Close close{rtol, atol, equal_nan};
  if (IsComplex(PromotedType(x.dtype(), y.dtype()))) {
    return MapPairs<complex128>(ctx, x, y, walk, close, out);
  }
  MapPairs<double>(ctx, x, y, walk, close, out);
}

void AllOf(const PlaceContext& ctx, const DenseTensor& tests, DenseTensor* out) {
  Reduce<bool>(ctx, tests, ReduceWalk({tests.numel()}, {1}), AllTrue(), out);
}

template <typename T, typename Context>
void AllClose(const Context& ctx, const DenseTensor& x, const DenseTensor& y, int axis, double rtol,
              double atol, bool equal_nan, DenseTensor* out) {
  DenseTensor tests(DataType::kBool, BinaryShapes(x.dims(), y.dims(), axis).out);
  IsClose<T>(ctx, x, y, axis, rtol, atol, equal_nan, &tests);
  AllOf(ctx, tests, out);
}

template <typename T, typename Context>
void AllEqual(const Context& ctx, const DenseTensor& x, const DenseTensor& y, DenseTensor* out) {
  if (x.dims() != y.dims()) return Fill(ctx, out, false);
  DenseTensor tests(DataType::kBool, x.dims());
  MapPairs<T>(ctx, x, y, BinaryWalk(x.dims(), y.dims()), Equal<T>(), &tests);
  AllOf(ctx, tests, out);
}

template <typename T, typename Context>
void Where(const Context& ctx, const DenseTensor& condition, const DenseTensor& x,
           const DenseTensor& y, DenseTensor* out) {
  const bool* holds = condition.data<bool>();
  const T* if_true = x.data<T>();
  const T* if_false = y.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const DDim& dims = out->dims();
  const StridedSpace<3> space(
      dims, {BroadcastStrides(condition.dims(), dims), BroadcastStrides(x.dims(), dims),
             BroadcastStrides(y.dims(), dims)});
  LaunchStrided(ctx, space, [=] SCULL_DEVICE(int64_t i, const Offsets<3>& at) {
    output[i] = holds[at[0]] ? if_true[at[1]] : if_false[at[2]];
  });
}

}  // namespace

#define SCULL_COMPARISON_KERNELS(op, Functor)                                     \
  SCULL_COMMON_KERNEL(op, Binary<Functor>::Kernel, SCULL_NUMBERS, bool, uint8_t); \
  SCULL_WIDENED_KERNEL(op, Binary<Functor>::Kernel, int32_t, int8_t, int16_t);    \
  SCULL_COMPLEX_KERNEL(op, Binary<Functor>::Kernel)

SCULL_COMPARISON_KERNELS(equal, Equal);
SCULL_COMPARISON_KERNELS(not_equal, NotEqual);
SCULL_COMPARISON_KERNELS(less_than, Less);
SCULL_COMPARISON_KERNELS(less_equal, LessEqual);
SCULL_COMPARISON_KERNELS(greater_than, Greater);
SCULL_COMPARISON_KERNELS(greater_equal, GreaterEqual);
SCULL_COMMON_KERNEL(isclose, IsClose, AnyType);
SCULL_COMMON_KERNEL(allclose, AllClose, AnyType);
SCULL_COMMON_KERNEL(equal_all, AllEqual, SCULL_NUMBERS, bool);
SCULL_COMMON_KERNEL(isnan_v2, Unary<NanTest>::Kernel, SCULL_NUMBERS);
SCULL_COMPLEX_KERNEL(isnan_v2, Unary<NanTest>::Kernel);
SCULL_COMMON_KERNEL(isinf_v2, Unary<InfinityTest>::Kernel, SCULL_NUMBERS);
SCULL_WIDENED_KERNEL(isinf_v2, Unary<InfinityTest>::Kernel, int32_t, SCULL_NARROW_INTEGERS);
SCULL_COMPLEX_KERNEL(isinf_v2, Unary<InfinitePartTest>::Kernel);
SCULL_COMMON_KERNEL(isfinite_v2, Unary<FiniteTest>::Kernel, SCULL_NUMBERS);
SCULL_COMPLEX_KERNEL(isfinite_v2, Unary<FinitePartsTest>::Kernel);
SCULL_COMMON_KERNEL(logical_and, Logical<And>::Kernel, AnyType);
SCULL_COMMON_KERNEL(logical_or, Logical<Or>::Kernel, AnyType);
SCULL_COMMON_KERNEL(logical_xor, Logical<Xor>::Kernel, AnyType);
SCULL_COMMON_KERNEL(logical_not, LogicalNot, AnyType);
SCULL_COMMON_KERNEL(bitwise_and, Binary<And>::Kernel, bool, uint8_t, int32_t, int64_t);
SCULL_WIDENED_KERNEL(bitwise_and, Binary<And>::Kernel, int32_t, int8_t, int16_t);
SCULL_COMMON_KERNEL(bitwise_or, Binary<Or>::Kernel, bool, uint8_t, int32_t, int64_t);
SCULL_WIDENED_KERNEL(bitwise_or, Binary<Or>::Kernel, int32_t, int8_t, int16_t);
SCULL_COMMON_KERNEL(bitwise_xor, Binary<Xor>::Kernel, bool, uint8_t, int32_t, int64_t);
SCULL_WIDENED_KERNEL(bitwise_xor, Binary<Xor>::Kernel, int32_t, int8_t, int16_t);
SCULL_COMMON_KERNEL(bitwise_not, Unary<Complement>::Kernel, uint8_t, int32_t, int64_t);
SCULL_COMMON_KERNEL(bitwise_not, Unary<Not>::Kernel, bool);
SCULL_WIDENED_KERNEL(bitwise_not, Unary<Complement>::Kernel, int32_t, int8_t, int16_t);
SCULL_COMMON_KERNEL(bitwise_left_shift, Binary<ShiftLeft>::Kernel, int32_t, int64_t);
SCULL_WIDENED_KERNEL(bitwise_left_shift, Binary<ShiftLeft>::Kernel, int32_t, SCULL_NARROW_INTEGERS);
// Widening would shift copies of the sign in where zeros are wanted.
SCULL_COMMON_KERNEL(bitwise_right_shift, ShiftRight, int32_t, int64_t, SCULL_NARROW_INTEGERS);
SCULL_COMMON_KERNEL(where, Where, SCULL_WIDTHS, complex128);

}  // namespace scull::math
