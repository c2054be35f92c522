// Loops and branches. A body has no arguments or results: it reads and writes the variables around
// it by name, so the lists of them that files carry are only for information.

#include "framework/registry/op_builder.h"
#include "framework/registry/op_traits.h"

namespace scull {
namespace {

// A layer with a gradient of its own lists a forward and a backward block. The first always runs.
void PyLayerToBlock(OpDesc& op) {
  if (op.type != "pylayer" || !op.attrs.contains("blocks")) return;
  const std::vector<int> blocks = op.Attr<IntList>("blocks");
  SCULL_ENFORCE(!blocks.empty(), "it has no forward block");
  op.inputs.clear();
  op.attrs = {{"sub_block", BlockIndex{blocks.front()}}};
}

ValueType EitherInput(const TypeContext& context) {
  ValueType type = context.Input("X");
  for (size_t i = 1; i < context.op().Inputs("X").size(); ++i) {
    type = Common(type, context.Input("X", i));
  }
  return type;
}

}  // namespace

// clang-format off
SCULL_OP(while, "Runs `sub_block` for as long as Condition, which the block updates, is true.")
    .Input("Condition").AsVariable()
    .Input("X").List().Optional().AsVariable()
    .Attr<BlockIndex>("sub_block")
    .Output("Out").List().Optional().AsVariable()
    .ForTraining("StepScopes")
    .RunsOnHost();

SCULL_OP(conditional_block,
         "Runs `sub_block` if Cond is true or, unless `is_scalar_condition`, if no Input is empty.")
    .Input("Cond").List().Optional().AsVariable()
    .Input("Input").List().Optional().AsVariable()
    .Attr<BlockIndex>("sub_block")
    .Attr<bool>("is_scalar_condition", false)
    .Output("Out").List().Optional().AsVariable()
    .ForTraining("Scope")
    .RunsOnHost()
    .Also("conditional_block_infer")
    .Also("pylayer")
    .Upgrade(PyLayerToBlock);

SCULL_OP(select_input, "X[Mask]. The other entries of X need have no value.")
    .Input("X").List().AsVariable()
    .Input("Mask").AsVariable()
    .Output("Out").AsVariable()
    .OfType([](const TypeContext& c) { return EitherInput(c).dtype; })
    .OfRank([](const TypeContext& c) { return EitherInput(c).rank; })
    .RunsOnHost()
    .Pir({.operands = "Mask, X, X"});

SCULL_OP(select_output, "Sets Out[Mask] to X, and leaves the other entries alone.")
    .Input("X").AsVariable()
    .Input("Mask").AsVariable()
    .Output("Out").List().AsVariable().TypeOf("X").RankOf("X")
    .RunsOnHost()
    .Pir({.operands = "Mask, X", .results = "Out, Out"});

SCULL_OP(assert, "Ends the run with an error unless Cond is true.")
    .Input("Cond").AsVariable()
    .Input("Data").List().Optional().AsVariable()
    .Attr<std::string>("message", "an assertion in the model does not hold")
    .RunsOnHost()
    .Pir();

SCULL_PURE_OP(print, "Passes In on. A library does not print on its host's behalf.")
    .Input("In")
    .Output("Out").Optional().RankOf("In")
    .Shape([](InferShapeContext& c) { c.SetOutputDim("Out", c.GetInputDim("In")); })
    .Pir();
// clang-format on

}  // namespace scull
