#pragma once

#include "kernels/common/strided.h"
#include "ops/tensor/walk.h"

namespace scull {

inline void ReadAlong(const PlaceContext& ctx, const DenseTensor& x, const Walk& walk,
                      DenseTensor* out) {
  // A view of a sliver would hold on to all of x, and the next write to x would have to copy it.
  constexpr int64_t kSliver = 64;
  const bool is_sliver = out->numel() < x.numel() / kSliver;
  if (walk.IsContiguous() && !is_sliver) return out->ShareBufferWith(x, walk.first);
  CopyStrided(ctx, walk.space, x, {walk.first, walk.strides}, out, {0, walk.space.Strides()});
}

// The kernels of an op that only chooses a walk.
template <WalkChooser kChoose>
struct Along {
  struct Spec : Walk {
    explicit Spec(const ExecutionContext& context) : Walk(kChoose(context)) {}
  };

  template <typename T, typename Context>
  static void Read(const Context& ctx, const DenseTensor& x, const Spec& walk, DenseTensor* out) {
    ReadAlong(ctx, x, walk, out);
  }

  // For an op that may take its shape from a second input.
  template <typename T, typename Context>
  static void ReadLike(const Context& ctx, const DenseTensor& x, const DenseTensor*,
                       const Spec& walk, DenseTensor* out) {
    ReadAlong(ctx, x, walk, out);
  }
};

}  // namespace scull
