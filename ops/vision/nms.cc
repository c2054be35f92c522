#include "ops/vision/nms.h"

#include <limits>

#include "framework/registry/op_builder.h"
#include "ops/nn/window.h"
#include "ops/vision/boxes.h"

namespace scull {
namespace {

using enum DataType;

// With no detection, the first version gives the single value -1.
void FirstNmsRule(InferShapeContext& c) {
  DetectionSpec{c};
  c.SetOutputDim("Out", {-1, -1});
}

// Paddle documents one class only: the merging for one would move the boxes of the others.
void LocalityAwareNmsRule(InferShapeContext& c) {
  FirstNmsRule(c);
  const DDim& scores = c.GetInputDim("Scores");
  SCULL_ENFORCE(scores.size() == 3 && scores[1] == 1, "Scores must be [images, 1, boxes]");
}

void IndexedNmsRule(InferShapeContext& c) {
  c.SetOutputDim("Out", {-1, DetectionSpec(c).box_size + 2});
  c.SetOutputDim("Index", {-1, 1}, kInt32);
}

void CountedNmsRule(InferShapeContext& c) {
  IndexedNmsRule(c);
  c.SetOutputDim("NmsRoisNum", {-1}, kInt32);
}

void MatrixNmsRule(InferShapeContext& c) {
  IndexedNmsRule(c);
  SCULL_ENFORCE_EQ(c.InputTensor("Scores").rank(), 3, "rank of Scores");
  SCULL_ENFORCE_EQ(c.GetInputDim("BBoxes")[2], 4, "size of a box");
  c.SetOutputDim("RoisNum", {c.GetInputDim("Scores")[0]}, kInt32);
}

void NmsRule(InferShapeContext& c) {
  CountBoxes(c, "Boxes");
  c.SetOutputDim("KeepBoxesIdxs", {-1}, kInt64);
}

// clang-format off
template <int kBackground = 0>
void Detections(OpBuilder& op) {
  op.Attr<int>("background_label", kBackground);
  op.Input("BBoxes")
      .Input("Scores")
      .Attr<float>("score_threshold")
      .Attr<int>("nms_top_k")
      .Attr<int>("keep_top_k")
      .Attr<bool>("normalized", true)
      .Output("Out");
}

template <int kBackground = 0>
void MulticlassNms(OpBuilder& op) {
  Detections<kBackground>(op);
  op.Attr<float>("nms_threshold", 0.3F)
      .Attr<float>("nms_eta", 1);
}
// clang-format on

}  // namespace

int64_t LimitIn(const ExecutionContext& c, const char* attr, int least) {
  const int limit = c.Attr<int>(attr);
  return limit >= least ? limit : std::numeric_limits<int64_t>::max();
}

DetectionSpec::DetectionSpec(const ExecutionContext& c)
    : background(c.Attr<int>("background_label")),
      most_candidates(LimitIn(c, "nms_top_k", 0)),
      most_detections(LimitIn(c, "keep_top_k", 0)),
      score_threshold(c.Attr<float>("score_threshold")),
      edge(c.Attr<bool>("normalized") ? 0 : 1) {
  const DDim& boxes = c.GetInputDim("BBoxes");
  const DDim& scores = c.GetInputDim("Scores");
  SCULL_ENFORCE_EQ(boxes.size(), 3, "rank of BBoxes");
  SCULL_ENFORCE(scores.size() == 2 || scores.size() == 3, "Scores must have rank 2 or 3");
  shares_boxes = scores.size() == 3;
  classes = scores[1];
  box_size = boxes[2];
  SCULL_ENFORCE(box_size == 4 || (box_size > 0 && box_size <= 32 && box_size % 8 == 0),
                "a box has 4, 8, 16, 24 or 32 numbers, not ", box_size);
  SCULL_ENFORCE_EQ(scores[0], boxes[0], "first size of Scores");
  SCULL_ENFORCE_EQ(scores.at(-1), boxes[1], "last size of Scores");
  SCULL_ENFORCE_LE(scores.Product(), kLargestExtent, "number of scores");
}

MulticlassNmsSpec::MulticlassNmsSpec(const ExecutionContext& c)
    : DetectionSpec(c), suppression{c.Attr<float>("nms_threshold"), c.Attr<float>("nms_eta")} {}

MatrixNmsSpec::MatrixNmsSpec(const ExecutionContext& c)
    : DetectionSpec(c),
      post_threshold(c.Attr<float>("post_threshold")),
      gaussian(c.Attr<bool>("use_gaussian")),
      sigma(c.Attr<float>("gaussian_sigma")) {}

// clang-format off
SCULL_PURE_OP(multiclass_nms, "Suppresses overlapping boxes. A row is class, score and box.")
    .With(MulticlassNms<>)
    .Shape(FirstNmsRule);

SCULL_PURE_OP(multiclass_nms2, "multiclass_nms, with the index of each box that is kept.")
    .With(MulticlassNms<>)
    .Output("Index").Optional().OfType(kInt32)
    .Shape(IndexedNmsRule);

SCULL_PURE_OP(multiclass_nms3, "multiclass_nms2, with counts for each image in place of LoD.")
    .With(MulticlassNms<>)
    .Input("RoisNum").Optional()
    .Output("Index").Optional().OfType(kInt32)
    .Output("NmsRoisNum").Optional().OfType(kInt32)
    .Shape(CountedNmsRule)
    .Pir();

SCULL_PURE_OP(locality_aware_nms,
              "EAST's multiclass_nms, which first merges each run of overlapping neighbours.")
    .With(MulticlassNms<-1>)
    .Shape(LocalityAwareNmsRule);

SCULL_PURE_OP(matrix_nms, "Lowers the scores of overlapping boxes. A row is class, score and box.")
    .With(Detections<>)
    .Attr<float>("post_threshold", 0)
    .Attr<bool>("use_gaussian", false)
    .Attr<float>("gaussian_sigma", 2)
    .Output("Index").OfType(kInt32)
    .Output("RoisNum").Optional().OfType(kInt32)
    .Shape(MatrixNmsRule)
    .Pir();

SCULL_PURE_OP(nms, "The indices of the boxes that overlap no earlier box that is kept.")
    .Input("Boxes")
    .Attr<float>("iou_threshold", 1)
    .Output("KeepBoxesIdxs").OfType(kInt64)
    .Shape(NmsRule)
    .Pir({.renamed = "threshold=iou_threshold"});
// clang-format on

}  // namespace scull
