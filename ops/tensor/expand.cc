#include "ops/tensor/walk.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

DDim ExpandTarget(const ExecutionContext& context) {
  if (context.op().Type() == "expand_v2") return DDim(context.Attr<Ints>("shape"));
  return context.HasInput("Y") ? context.GetInputDim("Y") : SizesFrom(context, "target_shape");
}

}  // namespace

Walk ExpandWalk(const ExecutionContext& context) {
  return Expanded(context.GetInputDim("X"), ExpandTarget(context));
}

Walk Expanded(const DDim& dims, const DDim& target) {
  Walk walk(dims);
  SCULL_ENFORCE_GE(target.size(), walk.space.size(), "rank to expand to");
  const int added = target.size() - walk.space.size();
  for (int axis = 0; axis < target.size(); ++axis) {
    if (axis < added) {
      walk.space.insert(axis, 1);
      walk.strides.insert(axis, 0);
    }
    const int64_t size = walk.space[axis];
    if (target[axis] == size || (target[axis] == -1 && axis >= added)) continue;
    SCULL_ENFORCE(size == 1 && target[axis] >= 0, "cannot expand axis ", axis, " from ", size,
                  " to ", target[axis]);
    walk.space[axis] = target[axis];
    walk.strides[axis] = 0;
  }
  walk.dims = walk.space;
  return walk;
}

// clang-format off
SCULL_PURE_OP(expand_v2, "X broadcast to `shape`, where -1 keeps a size.")
    .Input("X")
    .Attr<IntList>("shape", {}).OrInput("Shape").OrInput("expand_shapes_tensor")
    .Output("Out").RankOf("shape")
    .Shape(ShapeOfWalk<ExpandWalk>)
    .Pir({.name = "expand", .operands = "X, shape"});

SCULL_PURE_OP(expand_as_v2, "X broadcast to the shape of Y, or else to target_shape.")
    .Input("X")
    .Input("Y").Optional().ShapeOnly()
    .Attr<IntList>("target_shape", {})
    .Output("Out").RankOf("Y")
    .Shape(ShapeOfWalk<ExpandWalk>)
    .Upgrade([](OpDesc& op) { MoveSlot(op.inputs, "target_tensor", "Y"); })
    .Pir({.name = "expand_as"});
// clang-format on

}  // namespace scull
