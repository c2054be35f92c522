#include "kernels/common/tensor/cast.h"

#include "kernels/common/complex.h"
#include "kernels/common/unary.h"

namespace scull {
namespace {

template <typename From, typename To>
struct Convert {
  SCULL_DEVICE void operator()(int64_t i) const { output[i] = ConvertElement<To>(input[i]); }
  const From* input;
  To* output;
};

// Only these are converted to and from every dtype. Other pairs go through one of them, which
// loses nothing and saves more than half of the loops.
template <typename T>
inline constexpr bool kIsHub = std::is_same_v<T, float> || std::is_same_v<T, int64_t>;

template <typename From, typename To>
void ConvertAll(const PlaceContext& ctx, const DenseTensor& x, DenseTensor* out) {
  constexpr bool kFromHalf = std::is_class_v<From>;
  constexpr bool kToHalf = std::is_class_v<To>;
  constexpr bool kHasDouble = std::is_same_v<From, double> || std::is_same_v<To, double>;
  if constexpr (std::is_same_v<From, To>) {
    out->ShareBufferWith(x);
  } else if constexpr (kIsHub<From> || kIsHub<To> || (kHasDouble && !kFromHalf && !kToHalf)) {
    const auto* input = static_cast<const From*>(x.raw_data());
    ctx.Launch(x.numel(), Convert<From, To>{input, static_cast<To*>(ctx.Alloc(out))}, 0.5);
  } else {
    const DataType hub = kFromHalf || kToHalf ? DataType::kFloat32 : DataType::kInt64;
    out->ShareBufferWith(CastTo(ctx, CastTo(ctx, x, hub), out->dtype()));
  }
}

SCULL_UNARY_FUNCTOR(WithoutImaginary, T, x);
SCULL_UNARY_FUNCTOR(DropImaginary, typename T::Part, x.real);
SCULL_UNARY_FUNCTOR(EitherPartIsSet, bool, x.real != 0 || x.imag != 0);

template <typename T>
void ToComplex(const PlaceContext& ctx, const DenseTensor& x, DenseTensor* out) {
  using Part = typename T::Part;
  if (IsComplex(x.dtype())) return Reinterpret(CastTo(ctx, PartsOf(x), kDataTypeOf<Part>), out);
  MapElements<Part>(ctx, CastTo(ctx, x, kDataTypeOf<Part>), WithoutImaginary<T>(), out);
}

template <typename T>
void FromComplex(const PlaceContext& ctx, const DenseTensor& x, DenseTensor* out) {
  if (out->dtype() == DataType::kBool) return MapElements<T>(ctx, x, EitherPartIsSet<T>(), out);
  DenseTensor real(PartTypeOf(x.dtype()), x.dims());
  MapElements<T>(ctx, x, DropImaginary<T>(), &real);
  out->ShareBufferWith(CastTo(ctx, real, out->dtype()));
}

template <typename T, typename Context>
void Cast(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  if (x.dtype() == out->dtype()) return out->ShareBufferWith(x);
  if (out->dtype() == DataType::kComplex64) return ToComplex<complex64>(ctx, x, out);
  if (out->dtype() == DataType::kComplex128) return ToComplex<complex128>(ctx, x, out);
  if (x.dtype() == DataType::kComplex64) return FromComplex<complex64>(ctx, x, out);
  if (x.dtype() == DataType::kComplex128) return FromComplex<complex128>(ctx, x, out);
  VisitDataType(x.dtype(), [&]<typename From>(From) {
    VisitDataType(out->dtype(), [&]<typename To>(To) { ConvertAll<From, To>(ctx, x, out); });
  });
}

}  // namespace

DenseTensor CastTo(const PlaceContext& ctx, const DenseTensor& tensor, DataType dtype) {
  DenseTensor converted(dtype, tensor.dims());
  Cast<AnyType>(ctx, tensor, &converted);
  return converted;
}

SCULL_COMMON_KERNEL(cast, Cast, AnyType);

}  // namespace scull
