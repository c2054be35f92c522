#include "framework/registry/op_builder.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

void TreeLossRule(InferShapeContext& c) {
  const DDim &x = c.GetInputDim("X"), &w = c.GetInputDim("W");
  SCULL_ENFORCE_EQ(x.size(), 2, "rank of X");
  SCULL_ENFORCE_EQ(w, DDim({w.at(0), x[1]}), "shape of W");
  SCULL_ENFORCE_EQ(IndexInput(c, "Label").numel(), x[0], "size of Label");
  if (c.HasInput("Bias")) SCULL_ENFORCE_EQ(c.InputTensor("Bias").numel(), w[0], "size of Bias");
  if (c.HasInput("PathTable")) {
    const DDim& paths = IndexInput(c, "PathTable").dims();
    SCULL_ENFORCE_EQ(paths, DDim({x[0], paths.at(1)}), "shape of PathTable");
    SCULL_ENFORCE_EQ(IndexInput(c, "PathCode").dims(), paths, "shape of PathCode");
  } else {
    SCULL_ENFORCE_GE(c.Attr<int>("num_classes"), 2, "num_classes");
  }
  c.SetOutputDim("Out", {x[0], 1});
}

}  // namespace

// clang-format off
SCULL_PURE_OP(hierarchical_sigmoid,
              "The loss of the choices on the way down a binary tree to Label. Each node has a row "
              "of W. The tree is complete, unless PathTable lists the nodes and PathCode the turns.")
    .Input("X")
    .Input("Label")
    .Input("W")
    .Input("Bias").Optional()
    .Input("PathTable").Optional()
    .Input("PathCode").Optional()
    .Attr<int>("num_classes", 2)
    .Output("Out").OfRank(2)
    .ForTraining("PreOut")
    .ForTraining("W_Out", "W")
    .Shape(TreeLossRule)
    .Pir({.name = "hsigmoid_loss"});
// clang-format on

}  // namespace scull
