#pragma once

// Many ops give their input's elements, walked in another order. Such an op only chooses the walk.

#include "framework/registry/execution_context.h"

namespace scull {

// The elements of a tensor at `first` + index · `strides`, for every index in `space`.
struct Walk {
  Walk() = default;
  explicit Walk(const DDim& whole) : dims(whole), space(whole), strides(whole.Strides()) {}

  // Whether it visits neighbouring elements in their own order, so that a view will do.
  bool IsContiguous() const {
    int64_t expected = 1;
    for (int axis = space.size() - 1; axis >= 0; --axis) {
      if (space[axis] != 1 && strides[axis] != expected) return false;
      expected *= space[axis];
    }
    return true;
  }

  DDim dims;  // the shape to give them, which may join or drop axes of `space`
  DDim space;
  DDim strides;
  int64_t first = 0;
};

// Checks an op's arguments, and chooses its walk.
using WalkChooser = Walk(const ExecutionContext&);

SCULL_API WalkChooser TransposeWalk, FlipWalk, ExpandWalk;
SCULL_API WalkChooser PixelShuffleWalk, PixelUnshuffleWalk, ChannelShuffleWalk, SpaceToDepthWalk;
SCULL_API WalkChooser SliceWalk, StridedSliceWalk, CropWalk, StridedViewWalk;

template <WalkChooser kChoose>
void ShapeOfWalk(InferShapeContext& context) {
  context.SetOutputDim("Out", kChoose(context).dims);
}

// A tensor of this shape, with its axes in this order.
SCULL_API Walk Permuted(const DDim& dims, const DDim& order);

// A tensor of this shape, broadcast as expand_v2 does it.
Walk Expanded(const DDim& dims, const DDim& target);

// The shape that reshape2 gives a tensor of this one.
DDim Reshaped(const DDim& x, const DDim& wanted);

// A diagonal of the matrices that two axes form. It becomes the last axis.
SCULL_API Walk DiagonalWalk(const DDim& dims, int64_t offset, int64_t row_axis,
                            int64_t column_axis);

}  // namespace scull
