#include "framework/registry/op_builder.h"
#include "framework/registry/op_traits.h"

namespace scull::fused {
namespace {

void TransposeShape(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  const Ints order = context.Attr<Ints>("order");
  SCULL_ENFORCE_EQ(x.size(), order.size(), "rank of the input");
  DDim out;
  unsigned seen = 0;
  for (const int64_t axis : order) {
    out.push_back(x.at(axis));
    seen |= 1u << x.Axis(axis);
  }
  SCULL_ENFORCE(seen + 1 == 1u << x.size(), "the order names an axis twice");
  context.SetOutputDim("Out", out);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(_transpose, "Axis i of Out is axis order[i] of X.")
    .Input("X")
    .Attr<IntList>("order")
    .Output("Out").RankOf("order")
    .With([](OpBuilder& op) { op.traits().may_return_view = true; })
    .Shape(TransposeShape);
// clang-format on

}  // namespace scull::fused
