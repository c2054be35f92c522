// The boxes that a region proposal network suggests, and their levels in a feature pyramid.

#include "framework/registry/op_builder.h"
#include "framework/registry/operator.h"
#include "ops/nn/window.h"
#include "ops/vision/boxes.h"
#include "ops/vision/nms.h"

namespace scull {
namespace {

using enum DataType;

void ProposalRule(InferShapeContext& c) {
  const DDim& scores = c.GetInputDim("Scores");
  SCULL_ENFORCE_EQ(scores.size(), 4, "rank of Scores");
  const Image map(scores, false);
  const DDim deltas{map.batch, 4 * map.channels, scores[2], scores[3]};
  SCULL_ENFORCE(c.GetInputDim("BboxDeltas") == deltas, "BboxDeltas must be ", deltas);
  for (const char* slot : {"Anchors", "Variances"}) {
    SCULL_ENFORCE_EQ(c.InputTensor(slot).numel(), deltas.Product(1, 4), "size of ", slot);
  }
  const bool knows_scale = ProposalSpec(c).knows_scale;
  const char* slot = knows_scale ? "ImInfo" : "ImShape";
  const DDim& images = c.GetInputDim(slot);
  SCULL_ENFORCE(images.size() == 2 && images[0] == map.batch && images[1] >= (knows_scale ? 3 : 2),
                slot, " must be [", map.batch, ", ", knows_scale ? 3 : 2, "]");
  c.SetOutputDim("RpnRois", {-1, 4});
  c.SetOutputDim("RpnRoiProbs", {-1, 1});
  c.SetOutputDim("RpnRoisNum", {map.batch}, kInt32);
}

void DistributeRule(InferShapeContext& c) {
  const int64_t levels = c.Attr<int64_t>("max_level") - c.Attr<int64_t>("min_level") + 1;
  SCULL_ENFORCE_EQ(c.Outputs("MultiFpnRois").size(), levels, "number of MultiFpnRois");
  if (c.HasOutput("MultiLevelRoIsNum")) {
    SCULL_ENFORCE_EQ(c.Outputs("MultiLevelRoIsNum").size(), levels, "number of MultiLevelRoIsNum");
  }
  c.SetOutputDim("MultiFpnRois", {-1, 4});
  c.SetOutputDim("MultiLevelRoIsNum", {-1}, kInt32);
  c.SetOutputDim("RestoreIndex", {CountBoxes(c, "FpnRois"), 1}, kInt32);
  c.SetOutputLoD("RestoreIndex", {});
}

void CollectRule(InferShapeContext& c) {
  const InputList rois = c.Inputs("MultiLevelRois");
  const InputList scores = c.Inputs("MultiLevelScores");
  SCULL_ENFORCE_EQ(scores.size(), rois.size(), "number of MultiLevelScores");
  if (c.HasInput("MultiLevelRoIsNum")) {
    SCULL_ENFORCE_EQ(c.Inputs("MultiLevelRoIsNum").size(), rois.size(),
                     "number of MultiLevelRoIsNum");
  }
  for (size_t i = 0; i < rois.size(); ++i) {
    SCULL_ENFORCE(rois[i].dims() == DDim({scores[i].numel(), 4}), "level ", i,
                  " must have a box for each of its ", scores[i].numel(), " scores");
  }
  c.SetOutputDim("FpnRois", {-1, 4});
  c.SetOutputDim("RoisNum", {-1}, kInt32);
}

// clang-format off
void Proposals(OpBuilder& op) {
  op.Input("Anchors")
      .Input("Variances")
      .Attr<int>("pre_nms_topN")
      .Attr<int>("post_nms_topN")
      .Attr<float>("nms_thresh")
      .Attr<float>("min_size")
      .Attr<float>("eta")
      .Output("RpnRois")
      .Output("RpnRoiProbs")
      .Output("RpnRoisNum").Optional().OfType(kInt32)
      .Shape(ProposalRule);
}
// clang-format on

constexpr const char* kTopNames = "pre_nms_top_n=pre_nms_topN, post_nms_top_n=post_nms_topN";

}  // namespace

ProposalSpec::ProposalSpec(const ExecutionContext& c)
    : knows_scale(c.op().Type() == "generate_proposals"),
      most_candidates(LimitIn(c, "pre_nms_topN", 1)),
      most_proposals(LimitIn(c, "post_nms_topN", 1)),
      min_size(std::max(c.Attr<float>("min_size"), 1.0F)),
      edge(knows_scale || c.Attr<bool>("pixel_offset") ? 1 : 0),
      suppression{c.Attr<float>("nms_thresh"), c.Attr<float>("eta")} {}

// clang-format off
SCULL_PURE_OP(generate_proposals, "Decodes, clips, filters and suppresses an RPN's boxes.")
    .Input("Scores")
    .Input("BboxDeltas")
    .Input("ImInfo")
    .With(Proposals)
    .Pir({.name = "legacy_generate_proposals", .renamed = kTopNames});

SCULL_PURE_OP(generate_proposals_v2, "generate_proposals for images that are not scaled.")
    .Input("Scores")
    .Input("BboxDeltas")
    .Input("ImShape")
    .With(Proposals)
    .Attr<bool>("pixel_offset", true)
    .Pir({.name = "generate_proposals", .renamed = kTopNames});

SCULL_PURE_OP(distribute_fpn_proposals, "Sends each box to the pyramid level that suits its area.")
    .Input("FpnRois")
    .Input("RoisNum").Optional()
    .Attr<int>("min_level")
    .Attr<int>("max_level").ForRule()
    .Attr<int>("refer_level")
    .Attr<int>("refer_scale").GreaterThan(0)
    .Attr<bool>("pixel_offset", true)
    .Output("MultiFpnRois").List()
    .Output("MultiLevelRoIsNum").List().Optional().OfType(kInt32)
    .Output("RestoreIndex").OfType(kInt32)
    .Shape(DistributeRule)
    .Pir();

SCULL_PURE_OP(collect_fpn_proposals, "The best boxes of all pyramid levels, image by image.")
    .Input("MultiLevelRois").List()
    .Input("MultiLevelScores").List()
    .Input("MultiLevelRoIsNum").List().Optional()
    .Attr<int>("post_nms_topN").AtLeast(0)
    .Output("FpnRois")
    .Output("RoisNum").Optional().OfType(kInt32)
    .Shape(CollectRule)
    .Pir({.renamed = "post_nms_topn=post_nms_topN"});
// clang-format on

}  // namespace scull
