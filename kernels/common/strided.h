#pragma once

// Broadcasting, slicing, transposing, tiling and flipping are all one thing: a walk over an index
// space in which each operand has strides of its own.

#include <algorithm>
#include <array>

#include "kernels/common/place.h"

namespace scull {

template <size_t N>
using Offsets = std::array<int64_t, N>;

// The strides that read a tensor as if it had shape `to`, by NumPy's rule.
SCULL_API DDim BroadcastStrides(const DDim& dims, const DDim& to);

// Drops axes of size 1 and joins those that every operand walks as one. Leaves at least one axis.
SCULL_API void Coalesce(DDim& dims, std::span<DDim> strides);

template <size_t N>
struct StridedSpace {
  StridedSpace(const DDim& space, const std::array<DDim, N>& operand_strides)
      : dims(space), strides(operand_strides) {
    Coalesce(dims, strides);
  }

  // Where the i-th point, in row-major order, lies in each operand.
  SCULL_DEVICE Offsets<N> At(int64_t i) const {
    Offsets<N> offsets{};
    for (int axis = dims.size() - 1; axis >= 0; --axis) {
      const int64_t outer = axis == 0 ? 0 : i / dims[axis];
      for (size_t k = 0; k < N; ++k) offsets[k] += (i - outer * dims[axis]) * strides[k][axis];
      i = outer;
    }
    return offsets;
  }

  DDim dims;
  std::array<DDim, N> strides;
};

template <size_t N, typename Functor>
struct AtEachPoint {
  SCULL_DEVICE void operator()(int64_t i) const { functor(i, space.At(i)); }
  StridedSpace<N> space;
  Functor functor;
};

// Calls `functor(i, offsets)` at every point of the space.
template <typename Context, size_t N, typename Functor>
void LaunchStrided(const Context& ctx, const StridedSpace<N>& space, const Functor& functor) {
  if constexpr (!kIsCpu<Context>) {
    ctx.Launch(space.dims.Product(), AtEachPoint<N, Functor>{space, functor});
  } else {
    // One core does better to divide once a row than once an element.
    ctx.ParallelFor(space.dims.Product(), 1, [&](int64_t i, int64_t end, int) {
      const Functor local = functor;
      const int last = space.dims.size() - 1;
      Offsets<N> steps;
      for (size_t k = 0; k < N; ++k) steps[k] = space.strides[k][last];
      while (i < end) {
        Offsets<N> offsets = space.At(i);
        const int64_t row_end = std::min(end, i + space.dims[last] - i % space.dims[last]);
        for (; i < row_end; ++i) {
          local(i, offsets);
          for (size_t k = 0; k < N; ++k) offsets[k] += steps[k];
        }
      }
    });
  }
}

// Part of a tensor: its first element, and strides in elements, which may be 0 or negative.
struct Window {
  int64_t first = 0;
  DDim strides;
};

// Copies a space of shape `dims` between two allocated tensors of one dtype. The caller has made
// sure that both windows lie inside their tensors.
void CopyStrided(const PlaceContext& ctx, const DDim& dims, const DenseTensor& source,
                 const Window& from, DenseTensor* target, const Window& to);

// How an op that amends its input begins: `out` gets the elements of `x`, unless it is `x` already.
inline void StartFrom(const PlaceContext& ctx, const DenseTensor& x, DenseTensor* out) {
  if (void* target = ctx.Alloc(out); target != x.raw_data()) {
    ctx.Copy(target, x.raw_data(), x.bytes());
  }
}

// Sets every element of an allocated tensor.
void Fill(const PlaceContext& ctx, DenseTensor* tensor, Scalar value);

// The kernel of an op whose shape rule has done all the work.
template <typename T, typename Context>
void View(const Context&, const DenseTensor& x, DenseTensor* out) {
  out->ShareBufferWith(x);
}

// A copy of a Spec's table that functors can read.
template <typename Entry>
DenseTensor OnPlace(const DeviceContext& ctx, const std::vector<Entry>& table) {
  DenseTensor copy(DataType::kFloat32, {static_cast<int64_t>(table.size() * sizeof(Entry) / 4)});
  ctx.CopyFromHost(ctx.Alloc(&copy), table.data(), copy.bytes());
  return copy;
}

}  // namespace scull
