#pragma once

// Rare dtypes borrow the kernel of a wider one, which costs two copies and saves a loop for each.
// Integers wrap, so narrowing the result of a sum or product gives what the narrow type would have.

#include "kernels/common/complex.h"
#include "kernels/common/tensor/cast.h"

namespace scull {

constexpr DataType WiderType(DataType dtype) {
  using enum DataType;
  if (dtype == kBool || dtype == kInt8 || dtype == kUInt8 || dtype == kInt16) return kInt32;
  return dtype == kComplex64 ? kComplex128 : dtype;
}

// Turns each argument of a kernel that has one output into that of the wider kernel.
struct Widener {
  DenseTensor operator()(const DenseTensor& x) const {
    return CastTo(ctx, x, WiderType(x.dtype()));
  }
  DenseTensor* operator()(DenseTensor* output) {
    out = output;
    result = DenseTensor(WiderType(out->dtype()), out->dims());
    return &result;
  }
  template <typename Other>
  const Other& operator()(const Other& attribute_or_spec) const {
    return attribute_or_spec;
  }

  const PlaceContext& ctx;
  DenseTensor* out = nullptr;
  DenseTensor result = {};
};

// Not inlined, so that all kernels with the same parameters share it.
template <typename... Ps>
SCULL_NOINLINE void CallWidened(void (*kernel)(const PlaceContext&, Ps...), const PlaceContext& ctx,
                                std::type_identity_t<Ps>... arguments) {
  Widener widen{ctx};
  kernel(ctx, widen(arguments)...);
  widen.out->ShareBufferWith(CastTo(ctx, widen.result, widen.out->dtype()));
}

template <auto kKernel, typename... Ps>
void WidenedKernel(const PlaceContext& ctx, Ps... arguments) {
  CallWidened(kKernel, ctx, arguments...);
}

template <auto kKernel, typename... Ps>
constexpr auto Widened(void (*)(const PlaceContext&, Ps...)) {
  return &WidenedKernel<kKernel, Ps...>;
}

}  // namespace scull

// Registers `function<Wide>` for the listed types, whose WiderType is Wide.
#define SCULL_WIDENED_KERNEL(op, function, Wide, ...)                                         \
  SCULL_AT_START_UP = ::scull::detail::RegisterFunctions<__VA_ARGS__>(                        \
      #op, {PlaceContext::kKind, DataLayout::ALL_LAYOUT, #function " in " #Wide, SCULL_HERE}, \
      [](auto) {                                                                              \
        constexpr auto kKernel = &function<Wide, PlaceContext>;                               \
        return Widened<kKernel>(kKernel);                                                     \
      })

#define SCULL_NARROW_INTEGERS int8_t, uint8_t, int16_t

// Serves both complex dtypes with the one instantiation for complex128.
#define SCULL_COMPLEX_KERNEL(op, function)       \
  SCULL_COMMON_KERNEL(op, function, complex128); \
  SCULL_WIDENED_KERNEL(op, function, complex128, complex64)
