#include "ops/fused/transpose.h"

#include "framework/registry/op_builder.h"
#include "framework/registry/op_traits.h"

namespace scull::fused {

TransposeSpec::TransposeSpec(const ExecutionContext& context) {
  const DDim& x = context.GetInputDim("X");
  const Ints order = context.Attr<Ints>("order");
  SCULL_ENFORCE_EQ(x.size(), order.size(), "rank of the input");
  const DDim x_strides = x.Strides();
  unsigned seen = 0;
  for (const int64_t axis : order) {
    result.push_back(x.at(axis));
    strides.push_back(x_strides.at(axis));
    seen |= 1u << x.Axis(axis);
  }
  SCULL_ENFORCE(seen + 1 == 1u << x.size(), "the order names an axis twice");
}

// clang-format off
SCULL_PURE_OP(_transpose, "Axis i of Out is axis order[i] of X.")
    .Input("X")
    .Attr<IntList>("order")
    .Output("Out").RankOf("order")
    .With([](OpBuilder& op) { op.traits().may_return_view = true; })
    .Shape([](InferShapeContext& c) { c.SetOutputDim("Out", TransposeSpec(c).result); });
// clang-format on

}  // namespace scull::fused
