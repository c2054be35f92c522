#include "framework/registry/op_builder.h"
#include "ops/vision/boxes.h"

namespace scull {
namespace {

void DecodeAndAssignRule(InferShapeContext& c) {
  const int64_t count = CountBoxes(c, "PriorBox");
  const DDim& scores = c.GetInputDim("BoxScore");
  SCULL_ENFORCE(scores.size() == 2 && scores[0] == count, "BoxScore must have a row for each box");
  const DDim decoded = {count, DDim{scores[1], 4}.Product()};
  SCULL_ENFORCE_EQ(c.GetInputDim("TargetBox"), decoded, "shape of TargetBox");
  SCULL_ENFORCE_EQ(c.InputTensor("PriorBoxVar").numel(), 4, "elements in PriorBoxVar");
  c.SetOutputDim("DecodeBox", decoded);
  c.SetOutputDim("OutputAssignBox", {count, 4});
  c.ShareLoD("TargetBox", "DecodeBox");
  c.ShareLoD("PriorBox", "OutputAssignBox");
}

}  // namespace

// clang-format off
SCULL_PURE_OP(box_decoder_and_assign,
              "A stage of Cascade R-CNN: decodes a box for each class, and picks that of the best "
              "class but the first. `box_clip` caps the logarithm of its growth.")
    .Input("PriorBox")
    .Input("PriorBoxVar")
    .Input("TargetBox")
    .Input("BoxScore")
    .Attr<float>("box_clip", 4.135F)
    .Output("DecodeBox").OfRank(2)
    .Output("OutputAssignBox").OfRank(2)
    .Shape(DecodeAndAssignRule);
// clang-format on

}  // namespace scull
