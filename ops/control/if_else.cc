// Paddle 1's IfElse sends each row, or sequence, of a batch down one of two branches.

#include "framework/registry/op_builder.h"
#include "framework/registry/op_traits.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

void SplitByMaskRule(InferShapeContext& c) {
  for (const char* slot : {"OutTrue", "OutFalse"}) {
    c.SetOutputDim(slot, WithRows(c.GetInputDim("X"), -1));
  }
}

DataType TypeOfBranches(const TypeContext& context) {
  return Common(context.Input("InTrue"), context.Input("InFalse")).dtype;
}

}  // namespace

// clang-format off
SCULL_PURE_OP(split_lod_tensor, "Sorts the rows of X, or its sequences at `level`, by Mask.")
    .Input("X")
    .Input("Mask").OnHost()
    .Attr<int>("level", 0).AtLeast(0)
    .Output("OutTrue").RankOf("X")
    .Output("OutFalse").RankOf("X")
    .Shape(SplitByMaskRule);

SCULL_OP(merge_lod_tensor,
         "Undoes split_lod_tensor. X gives the levels of LoD above `level`. A branch that Mask "
         "never chooses need have no value.")
    .Input("X").ShapeOnly()
    .Input("Mask").OnHost()
    .Input("InTrue").AsVariable()
    .Input("InFalse").AsVariable()
    .Attr<int>("level", 0).AtLeast(0)
    .Output("Out").AsVariable().OfType(TypeOfBranches)
    .Also("merge_lod_tensor_infer");
// clang-format on

}  // namespace scull
