#pragma once

#include "kernels/common/tensor/cast.h"

namespace scull {

template <typename Functor, typename In, typename Out>
struct MapElement {
  SCULL_DEVICE void operator()(int64_t i) const { output[i] = functor(input[i]); }
  Functor functor;
  const In* input;
  Out* output;
};

// Out = functor(X), element by element.
template <typename T, typename Functor>
void MapElements(const PlaceContext& ctx, const DenseTensor& x, const Functor& functor,
                 DenseTensor* out) {
  using Out = decltype(functor(T()));
  ctx.Launch(x.numel(), MapElement<Functor, T, Out>{functor, x.data<T>(), ctx.Alloc<Out>(out)});
}

// Makes a kernel function of a functor whose members are the op's attributes, in their order.
template <template <typename> class Functor, typename... Attrs>
struct Unary {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, Attrs... attrs, DenseTensor* out) {
    MapElements<T>(ctx, x, Functor<T>{ConvertElement<T>(attrs)...}, out);
  }
};

template <template <typename> class Functor>
using UnaryWith1 = Unary<Functor, double>;
template <template <typename> class Functor>
using UnaryWith2 = Unary<Functor, double, double>;
template <template <typename> class Functor>
using UnaryWith3 = Unary<Functor, double, double, double>;

}  // namespace scull

// Defines a functor of `x` that has no attributes.
#define SCULL_UNARY_FUNCTOR(Name, Result, expression)                \
  template <typename T>                                              \
  struct Name {                                                      \
    SCULL_DEVICE Result operator()(T x) const { return expression; } \
  }

// The same with attributes, whose names are listed in parentheses.
#define SCULL_UNARY_FUNCTOR_WITH(Name, attributes, ...)          \
  template <typename T>                                          \
  struct Name {                                                  \
    SCULL_DEVICE T operator()(T x) const { return __VA_ARGS__; } \
    T SCULL_UNPARENTHESISED attributes;                          \
  }
#define SCULL_UNPARENTHESISED(...) __VA_ARGS__
