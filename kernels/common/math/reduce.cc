#include "kernels/common/reduce.h"

#include "kernels/common/binary.h"
#include "kernels/common/math/reducers.h"
#include "kernels/common/moments.h"
#include "kernels/common/unary.h"
#include "kernels/common/widened.h"

namespace scull::math {
namespace {

template <typename T>
struct Largest {
  SCULL_DEVICE void operator()(T x) { best = Max<T>()(x, best); }
  SCULL_DEVICE void Merge(const Largest& other) { (*this)(other.best); }
  SCULL_DEVICE T Result(int64_t) const { return best; }
  T best = kLowest<T>;
};

template <typename T>
struct Smallest {
  SCULL_DEVICE void operator()(T x) { best = Min<T>()(x, best); }
  SCULL_DEVICE void Merge(const Smallest& other) { (*this)(other.best); }
  SCULL_DEVICE T Result(int64_t) const { return best; }
  T best = kHighest<T>;
};

struct AnyTrue {
  SCULL_DEVICE void operator()(bool x) { any |= x; }
  SCULL_DEVICE bool Result(int64_t) const { return any; }
  bool any = false;
};

template <typename T>
struct Length {
  SCULL_DEVICE void operator()(double x) { squares += x * x; }
  SCULL_DEVICE void Merge(const Length& other) { squares += other.squares; }
  SCULL_DEVICE double Result(int64_t) const { return std::sqrt(squares); }
  double squares = 0;
};

// Paddle squares complex elements as they are, not their magnitudes.
template <>
struct Length<complex128> {
  SCULL_DEVICE void operator()(complex128 x) { squares += x * x; }
  SCULL_DEVICE complex128 Result(int64_t) const { return squares.Root(); }
  complex128 squares = 0;
};

struct LengthOfOrder {
  SCULL_DEVICE void operator()(double x) {
    const double size = std::abs(x);
    if (std::isinf(order)) {
      total = order > 0 ? Max<double>()(total, size) : Min<double>()(total, size);
    } else {
      total += order == 0 ? size != 0 : order == 1 ? size : std::pow(size, order);
    }
  }
  SCULL_DEVICE double Result(int64_t) const {
    return order == 0 || std::isinf(order) ? total : std::pow(total, 1 / order);
  }
  double order;
  double total = order == kLowest<double> ? kHighest<double> : 0;
};

template <template <typename> class Reducer>
struct Reduction {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, const ReduceWalk& walk,
                     DenseTensor* out) {
    Reduce<T>(ctx, x, walk, Reducer<T>(), out);
  }
};

template <typename Reducer>
struct Truth {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, const ReduceWalk& walk,
                     DenseTensor* out) {
    Reduce<bool>(ctx, CastTo(ctx, x, DataType::kBool), walk, Reducer(), out);
  }
};

template <typename Wide>
void SumIn(const PlaceContext& ctx, const DenseTensor& terms, const ReduceWalk& walk,
           DenseTensor* out) {
  DenseTensor wide(kDataTypeOf<Wide>, out->dims());
  Reduce<Wide>(ctx, CastTo(ctx, terms, wide.dtype()), walk, Total<Wide>(), &wide);
  out->ShareBufferWith(CastTo(ctx, wide, out->dtype()));
}

template <typename T, typename Context>
void Sum(const Context& ctx, const DenseTensor& x, const ReduceWalk& walk, DenseTensor* out) {
  AddUp(ctx, x, walk, out);
}

SCULL_UNARY_FUNCTOR(ZeroIfNan, T, IsNan(x) ? T(0) : x);

template <typename T, typename Context>
void SumWithoutNans(const Context& ctx, const DenseTensor& x, const ReduceWalk& walk,
                    DenseTensor* out) {
  DenseTensor terms(x.dtype(), x.dims());
  MapElements<T>(ctx, x, ZeroIfNan<T>(), &terms);
  Sum<AnyType>(ctx, terms, walk, out);
}

template <typename T, typename Context>
void ReduceAs(const Context& ctx, const DenseTensor& x, const DenseTensor& target,
              DenseTensor* out) {
  AddUp(ctx, x, ReduceWalk(x.dims(), BinaryShapes(x.dims(), target.dims()).y), out);
}

template <typename T, typename Context>
void IdentityLoss(const Context& ctx, const DenseTensor& x, int reduction, DenseTensor* out) {
  const ReduceWalk all({x.numel()}, {1});
  if (reduction == 0) return AddUp(ctx, x, all, out);
  if (reduction == 1) return Reduce<T>(ctx, x, all, Mean<T>(), out);
  out->ShareBufferWith(x);
}

struct SpreadSpec {
  explicit SpreadSpec(const ExecutionContext& context)
      : walk(context), correction(context.Attr<double>("correction")) {}
  ReduceWalk walk;
  double correction;
};

template <bool kTakesRoot>
struct Spread {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, const SpreadSpec& spec,
                     DenseTensor* out) {
    DenseTensor mean(x.dtype(), out->dims());
    Moments(ctx, x, spec.walk, true, &mean, out);
    const auto count = static_cast<double>(spec.walk.group_size);
    const auto factor = static_cast<T>(count / std::max(count - spec.correction, 0.0));
    T* spread = out->data<T>();
    ctx.Launch(out->numel(), [=] SCULL_DEVICE(int64_t i) {
      spread[i] = kTakesRoot ? std::sqrt(spread[i] * factor) : spread[i] * factor;
    });
  }
};

struct PNormSpec {
  explicit PNormSpec(const ExecutionContext& context)
      : walk(context), order(context.Attr<double>("porder")) {}
  ReduceWalk walk;
  double order;
};

template <typename T, typename Context>
void PNorm(const Context& ctx, const DenseTensor& x, const PNormSpec& spec, DenseTensor* out) {
  if (spec.order == 2) return Reduce<T>(ctx, x, spec.walk, Length<T>(), out);
  Reduce<T>(ctx, x, spec.walk, LengthOfOrder{spec.order}, out);
}

template <typename T, typename Context>
void Distance(const Context& ctx, const DenseTensor& x, const DenseTensor& y, double order,
              DenseTensor* out) {
  const BinaryShapes shapes(x.dims(), y.dims());
  DenseTensor difference(x.dtype(), shapes.out);
  MapPairs<T>(ctx, x, y, BinaryWalk(shapes), Sub<T>(), &difference);
  Reduce<T>(ctx, difference, ReduceWalk({difference.numel()}, {1}), LengthOfOrder{order}, out);
}

template <typename T, typename Context>
void Maxout(const Context& ctx, const DenseTensor& x, int groups, int axis, DenseTensor* out) {
  const AxisLines lines(out->dims(), axis);
  const int64_t outer = lines.outer * lines.length;
  Reduce<T>(ctx, x, ReduceWalk({outer, groups, lines.inner}, {outer, 1, lines.inner}), Largest<T>(),
            out);
}

// A tie goes to the earlier element, and a NaN never wins.
template <typename T, bool kLargest>
struct FindExtreme {
  struct Found {
    SCULL_DEVICE bool LosesTo(T other) const { return kLargest ? other > value : other < value; }
    SCULL_DEVICE void Merge(const Found& other) {
      if (LosesTo(other.value) || (other.value == value && other.index < index)) *this = other;
    }
    T value;
    int64_t index;
  };

  template <typename Team>
  SCULL_DEVICE void operator()(int64_t line, const Team& team) const {
    const T* first = input + lines.start(line);
    Found best{kLargest ? kLowest<T> : kHighest<T>, 0};
    for (int64_t i = team.rank; i < lines.length; i += team.size) {
      if (best.LosesTo(first[i * lines.inner])) best = {first[i * lines.inner], i};
    }
    best = team.Reduce(best, MergeReducers());
    if (team.rank == 0) output[line] = best.index;
  }

  AxisLines lines;
  const T* input;
  int64_t* output;
};

template <bool kLargest>
struct ArgExtreme {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, int64_t axis, bool flatten,
                     DenseTensor* out) {
    const AxisLines lines = flatten ? AxisLines({x.numel()}, 0) : AxisLines(x.dims(), axis);
    DenseTensor indices(DataType::kInt64, out->dims());
    const T* input = x.data<T>();
    int64_t* output = ctx.template Alloc<int64_t>(&indices);
    LaunchTeams(ctx, lines.count(), lines.length, FindExtreme<T, kLargest>{lines, input, output},
                1);
    out->ShareBufferWith(CastTo(ctx, indices, out->dtype()));
  }
};

}  // namespace

void AddUp(const PlaceContext& ctx, const DenseTensor& x, const ReduceWalk& walk,
           DenseTensor* out) {
  const DenseTensor terms = CastTo(ctx, x, out->dtype());
  if (out->dtype() == DataType::kFloat32) {
    return Reduce<float>(ctx, terms, walk, Total<float>(), out);
  }
  if (IsComplex(out->dtype())) return SumIn<complex128>(ctx, terms, walk, out);
  if (IsFloatingPoint(out->dtype())) return SumIn<double>(ctx, terms, walk, out);
  SumIn<int64_t>(ctx, terms, walk, out);
}

SCULL_COMMON_KERNEL(reduce_sum, Sum, AnyType);
SCULL_COMMON_KERNEL(nansum, SumWithoutNans, SCULL_REALS);
SCULL_COMMON_KERNEL(nansum, Sum, bool, int32_t, int64_t, SCULL_NARROW_INTEGERS);
SCULL_COMPLEX_KERNEL(nansum, SumWithoutNans);
SCULL_COMMON_KERNEL(reduce_as, ReduceAs, AnyType);
SCULL_COMMON_KERNEL(identity_loss, IdentityLoss, SCULL_REALS);
SCULL_COMMON_KERNEL(var, Spread<false>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(std, Spread<true>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(reduce_mean, Reduction<Mean>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(reduce_mean, Truth<AnyTrue>::Kernel, bool);
SCULL_COMPLEX_KERNEL(reduce_mean, Reduction<Mean>::Kernel);
SCULL_COMMON_KERNEL(reduce_prod, Reduction<Product>::Kernel, SCULL_NUMBERS);
SCULL_COMPLEX_KERNEL(reduce_prod, Reduction<Product>::Kernel);
SCULL_COMMON_KERNEL(reduce_max, Reduction<Largest>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(reduce_min, Reduction<Smallest>::Kernel, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(reduce_all, Truth<AllTrue>::Kernel, AnyType);
SCULL_COMMON_KERNEL(reduce_any, Truth<AnyTrue>::Kernel, AnyType);
SCULL_COMMON_KERNEL(logsumexp, Reduction<LogSumExp>::Kernel, SCULL_REALS);
SCULL_COMMON_KERNEL(frobenius_norm, Reduction<Length>::Kernel, SCULL_REALS);
SCULL_COMPLEX_KERNEL(frobenius_norm, Reduction<Length>::Kernel);
SCULL_COMMON_KERNEL(p_norm, PNorm, SCULL_REALS);
SCULL_COMMON_KERNEL(dist, Distance, SCULL_REALS);
SCULL_COMMON_KERNEL(maxout, Maxout, SCULL_REALS);
SCULL_COMMON_KERNEL(arg_max, ArgExtreme<true>::Kernel, SCULL_NUMBERS, uint8_t);
SCULL_WIDENED_KERNEL(arg_max, ArgExtreme<true>::Kernel, int32_t, int8_t, int16_t);
SCULL_COMMON_KERNEL(arg_min, ArgExtreme<false>::Kernel, SCULL_NUMBERS, uint8_t);
SCULL_WIDENED_KERNEL(arg_min, ArgExtreme<false>::Kernel, int32_t, int8_t, int16_t);

}  // namespace scull::math
