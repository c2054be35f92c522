#pragma once

#include "kernels/common/binary_functors.h"
#include "kernels/common/strided.h"
#include "kernels/common/tensor/cast.h"
#include "ops/math/elementwise.h"

namespace scull {

// Where each element of a result finds its two operands.
struct BinaryWalk {
  explicit BinaryWalk(const ExecutionContext& context) : BinaryWalk(BinaryShapes(context)) {}
  BinaryWalk(const DDim& x, const DDim& y, int64_t axis = -1)
      : BinaryWalk(BinaryShapes(x, y, axis)) {}
  explicit BinaryWalk(const BinaryShapes& shapes)
      : space(shapes.out,
              {BroadcastStrides(shapes.x, shapes.out), BroadcastStrides(shapes.y, shapes.out)}) {}

  StridedSpace<2> space;
};

template <typename Functor, typename In, typename Out>
struct MapPair {
  SCULL_DEVICE void operator()(int64_t i, const Offsets<2>& at) const {
    output[i] = functor(x[at[0]], y[at[1]]);
  }

  // Along the last axis an operand either moves by one or stands still. Saying which lets the
  // compiler vectorise.
  void Row(int64_t first, int64_t count, const Offsets<2>& at, bool x_moves, bool y_moves) const {
    const Functor f = functor;
    const In* left = x + at[0];
    const In* right = y + at[1];
    Out* __restrict result = output + first;
    if (x_moves == y_moves) {
      for (int64_t i = 0; i < count; ++i) result[i] = f(left[i], right[i]);
    } else if (x_moves) {
      for (int64_t i = 0; i < count; ++i) result[i] = f(left[i], *right);
    } else {
      for (int64_t i = 0; i < count; ++i) result[i] = f(*left, right[i]);
    }
  }

  Functor functor;
  const In* x;
  const In* y;
  Out* output;
};

// Out = functor(X, Y), element by element, with both read as T's.
template <typename T, typename Context, typename Functor>
void MapPairs(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
              const BinaryWalk& walk, const Functor& functor, DenseTensor* out) {
  if (x.dtype() != kDataTypeOf<T> || y.dtype() != kDataTypeOf<T>) [[unlikely]] {
    return MapPairs<T>(ctx, CastTo(ctx, x, kDataTypeOf<T>), CastTo(ctx, y, kDataTypeOf<T>), walk,
                       functor, out);
  }
  using Out = decltype(functor(T(), T()));
  const MapPair<Functor, T, Out> map{functor, x.data<T>(), y.data<T>(),
                                     ctx.template Alloc<Out>(out)};
  const StridedSpace<2>& space = walk.space;
  if constexpr (kIsCpu<Context> && std::is_same_v<T, float>) {
    const int last = space.dims.size() - 1;
    ctx.ParallelFor(out->numel(), 0.5, [&](int64_t i, int64_t end, int) {
      int64_t rest_of_row = space.dims[last] - (i == 0 ? 0 : i % space.dims[last]);
      for (; i < end; i += std::exchange(rest_of_row, space.dims[last])) {
        map.Row(i, std::min(rest_of_row, end - i), space.At(i), space.strides[0][last] != 0,
                space.strides[1][last] != 0);
      }
    });
  } else {
    LaunchStrided(ctx, space, map);
  }
}

// Makes a kernel function of a functor.
template <template <typename> class Functor>
struct Binary {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                     const BinaryWalk& walk, DenseTensor* out) {
    MapPairs<T>(ctx, x, y, walk, Functor<T>(), out);
  }
};

// The same for an op without `axis`. The functor's members are the op's attributes.
template <template <typename> class Functor, typename... Attrs>
struct Pairwise {
  template <typename T, typename Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, const DenseTensor& y, Attrs... attrs,
                     DenseTensor* out) {
    MapPairs<T>(ctx, x, y, BinaryWalk(x.dims(), y.dims()), Functor<T>{attrs...}, out);
  }
};

}  // namespace scull
