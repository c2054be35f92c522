// Ops that reorder or reverse axes.

#include "ops/tensor/walk.h"
#include "ops/tensor_rules.h"

namespace scull {

Walk Permuted(const DDim& dims, const DDim& order) {
  dims.Product();  // throws before the strides can overflow
  const DDim strides = dims.Strides();
  Walk walk;
  for (const int64_t axis : order) {
    walk.space.push_back(dims[axis]);
    walk.strides.push_back(strides[axis]);
  }
  walk.dims = walk.space;
  return walk;
}

Walk TransposeWalk(const ExecutionContext& context) {
  const DDim& x = context.GetInputDim("X");
  const Ints order = context.Attr<Ints>("axis");
  SCULL_ENFORCE_EQ(order.size(), x.size(), "length of 'axis'");
  return Permuted(x, DistinctAxes(x, order));
}

Walk FlipWalk(const ExecutionContext& context) {
  Walk walk(context.GetInputDim("X"));
  if (walk.dims.empty()) return walk;
  for (const int64_t given : context.Attr<Ints>("axis")) {
    const int axis = walk.dims.Axis(given);
    if (walk.strides[axis] < 0) continue;
    walk.first += (walk.dims[axis] - 1) * walk.strides[axis];
    walk.strides[axis] = -walk.strides[axis];
  }
  return walk;
}

// clang-format off
SCULL_PURE_OP(transpose2, "X with its axes in the order that `axis` lists.")
    .Input("X")
    .Attr<IntList>("axis")
    .Output("Out").RankOf("axis")
    .ForTraining("XShape")
    .Shape(ShapeOfWalk<TransposeWalk>)
    .Also("transpose")
    .Pir({.name = "transpose", .renamed = "perm=axis"});

SCULL_PURE_OP(flip, "X reversed along each axis in `axis`.")
    .Input("X")
    .Attr<IntList>("axis")
    .Output("Out").RankOf("X")
    .Shape(ShapeOfWalk<FlipWalk>)
    .Also("reverse")
    .Upgrade([](OpDesc& op) { op.RenameAttr("dims", "axis"); })
    .Pir()
    .Pir({.name = "reverse", .operands = "X, axis"});
// clang-format on

}  // namespace scull
