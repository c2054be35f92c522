// Ops that pool each region of interest to a fixed size.

#include "framework/registry/op_builder.h"
#include "framework/registry/operator.h"
#include "ops/nn/window.h"
#include "ops/vision/boxes.h"

namespace scull {
namespace {

void RoiRule(InferShapeContext& c) {
  SCULL_ENFORCE_EQ(c.InputTensor("X").rank(), 4, "rank of X");
  const Image image(c.GetInputDim("X"), false);
  SCULL_ENFORCE(image.pixels() > 0, "X has no pixels");
  DDim dims{CountBoxes(c, "ROIs"), image.channels, c.Attr<int>("pooled_height"),
            c.Attr<int>("pooled_width")};
  if (c.op().Type() == "psroi_pool") {
    dims[1] = c.Attr<int>("output_channels");
    SCULL_ENFORCE_EQ(image.channels, dims.Product(1, 4), "channels of X");
  }
  c.SetOutputDim("Out", dims);
  c.SetOutputLoD("Out", {});
}

// clang-format off
void RoiPooling(OpBuilder& op) {
  op.Input("X")
      .Input("ROIs")
      .Input("RoisNum").Optional().OnHost()
      .Attr<int>("pooled_height", 1).GreaterThan(0).ForRule()
      .Attr<int>("pooled_width", 1).GreaterThan(0).ForRule()
      .Attr<float>("spatial_scale", 1).GreaterThan(0)
      .Output("Out").OfRank(4)
      .Shape(RoiRule)
      .Pir();
}
// clang-format on

}  // namespace

// clang-format off
SCULL_PURE_OP(roi_align, "Resamples each region to a fixed size, averaging interpolated samples.")
    .With(RoiPooling)
    .Attr<int>("sampling_ratio", -1)
        .Check([](const Attribute& ratio) { SCULL_ENFORCE_LE(ratio.As<int>(), 256, "samples"); })
    .Attr<bool>("aligned", false);

SCULL_PURE_OP(roi_pool, "Max-pools each region to a fixed size.")
    .With(RoiPooling)
    .ForTraining("Argmax");

SCULL_PURE_OP(psroi_pool, "Mean-pools each region, reading other channels for each of its cells.")
    .With(RoiPooling)
    .Attr<int>("output_channels", 1).GreaterThan(0).ForRule();
// clang-format on

}  // namespace scull
