// Ops that measure a whole tensor or its slices, or shrink them to a length.

#include "framework/registry/op_builder.h"
#include "ops/rules.h"

namespace scull {
namespace {

void RenormRule(InferShapeContext& c) {
  c.GetInputDim("X").Axis(c.Attr<int>("axis"));
  SameAsX(c);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(renorm, "Shrinks each slice along `axis` whose p-norm is more than max_norm.")
    .Input("X")
    .Attr<float>("p")
    .Attr<int>("axis")
    .Attr<float>("max_norm")
    .Output("Out").RankOf("X")
    .Shape(RenormRule)
    .Pir();

SCULL_PURE_OP(clip_by_norm, "Shrinks X if its Euclidean norm is more than max_norm.")
    .Input("X")
    .Attr<float>("max_norm").GreaterThan(0)
    .Output("Out").RankOf("X")
    .Shape(SameAsX)
    .Pir();

SCULL_PURE_OP(squared_l2_norm, "The sum of the squares of all elements.")
    .Input("X")
    .Output("Out").OfRank(1)
    .Shape([](InferShapeContext& c) { c.SetOutputDim("Out", {1}); })
    .Pir();

SCULL_PURE_OP(l1_norm, "The sum of |X| over all elements.")
    .Input("X")
    .Output("Out").OfRank(0)
    .Shape([](InferShapeContext& c) { c.SetOutputDim("Out", {}); })
    .Pir();
// clang-format on

}  // namespace scull
