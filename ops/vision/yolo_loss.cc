#include "framework/registry/op_builder.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

void YoloLossRule(InferShapeContext& c) {
  const DDim& x = c.GetInputDim("X");
  const Ints anchors = c.Attr<Ints>("anchors"), mask = c.Attr<Ints>("anchor_mask");
  SCULL_ENFORCE_EQ(x.size(), 4, "rank of X");
  SCULL_ENFORCE_EQ(x[3], x[2], "width of X");
  SCULL_ENFORCE_EQ(x[1], std::ssize(mask) * (c.Attr<int64_t>("class_num") + 5), "channels of X");
  SCULL_ENFORCE(!anchors.empty() && anchors.size() % 2 == 0,
                "anchors must be pairs of a width and a height");
  for (const int64_t anchor : mask) {
    SCULL_ENFORCE(anchor >= 0 && anchor < std::ssize(anchors) / 2, "there is no anchor ", anchor);
  }
  const DDim boxes = {x[0], c.GetInputDim("GTBox").at(1)};
  SCULL_ENFORCE_EQ(c.GetInputDim("GTBox"), DDim({boxes[0], boxes[1], 4}), "shape of GTBox");
  SCULL_ENFORCE_EQ(IndexInput(c, "GTLabel").dims(), boxes, "shape of GTLabel");
  if (c.HasInput("GTScore")) SCULL_ENFORCE_EQ(c.GetInputDim("GTScore"), boxes, "shape of GTScore");
  c.SetOutputDim("Loss", {x[0]});
}

}  // namespace

// clang-format off
SCULL_PURE_OP(yolov3_loss,
              "YOLOv3's loss of place, size, class and objectness for each image. A true box is its "
              "centre, width and height, as shares of the image; one of no size is padding.")
    .Input("X")
    .Input("GTBox")
    .Input("GTLabel")
    .Input("GTScore").Optional()
    .Attr<IntList>("anchors")
    .Attr<IntList>("anchor_mask")
    .Attr<int>("class_num", 1).GreaterThan(0)
    .Attr<float>("ignore_thresh", 0.7F)
    .Attr<int>("downsample_ratio", 32).GreaterThan(0)
    .Attr<bool>("use_label_smooth", true)
    .Attr<float>("scale_x_y", 1)
    .Output("Loss").OfRank(1)
    .ForTraining("ObjectnessMask")
    .ForTraining("GTMatchMask")
    .Shape(YoloLossRule)
    .Pir({.name = "yolo_loss"});
// clang-format on

}  // namespace scull
