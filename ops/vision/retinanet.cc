#include "ops/vision/retinanet.h"

#include "framework/registry/op_builder.h"
#include "ops/nn/window.h"

namespace scull {
namespace {

void RetinanetRule(InferShapeContext& c) {
  const InputList deltas = c.Inputs("BBoxes"), scores = c.Inputs("Scores");
  const InputList anchors = c.Inputs("Anchors");
  SCULL_ENFORCE(deltas.size() == scores.size() && anchors.size() == scores.size(),
                "BBoxes, Scores and Anchors must each have one tensor for each level");
  const DDim& info = c.GetInputDim("ImInfo");
  SCULL_ENFORCE(info.size() == 2 && info[1] == 3, "ImInfo must be [images, 3]");
  SCULL_ENFORCE_EQ(scores[0].rank(), 3, "rank of Scores");
  for (size_t level = 0; level < scores.size(); ++level) {
    const int64_t count = anchors[level].numel() / 4;
    SCULL_ENFORCE_EQ(anchors[level].dims().at(-1), 4, "size of an anchor");
    SCULL_ENFORCE_EQ(deltas[level].dims(), DDim({info[0], count, 4}), "shape of BBoxes ", level);
    SCULL_ENFORCE_EQ(scores[level].dims(), DDim({info[0], count, scores[0].dims()[2]}),
                     "shape of Scores ", level);
    SCULL_ENFORCE_LE(scores[level].numel(), kLargestExtent, "number of scores");
  }
  c.SetOutputDim("Out", {-1, 6});
}

}  // namespace

RetinanetSpec::RetinanetSpec(const ExecutionContext& c)
    : most_candidates(LimitIn(c, "nms_top_k", 0)),
      most_detections(LimitIn(c, "keep_top_k", 0)),
      score_threshold(c.Attr<float>("score_threshold")),
      suppression{c.Attr<float>("nms_threshold"), c.Attr<float>("nms_eta")} {}

// clang-format off
SCULL_PURE_OP(retinanet_detection_output,
              "Decodes the best boxes of each level of a pyramid, and suppresses overlapping ones. "
              "A row is class (from 1), score and box.")
    .Input("BBoxes").List()
    .Input("Scores").List()
    .Input("Anchors").List()
    .Input("ImInfo")
    .Attr<float>("score_threshold")
    .Attr<int>("nms_top_k")
    .Attr<int>("keep_top_k")
    .Attr<float>("nms_threshold")
    .Attr<float>("nms_eta", 1)
    .Output("Out").OfRank(2)
    .Shape(RetinanetRule);
// clang-format on

}  // namespace scull
