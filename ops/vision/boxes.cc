#include "ops/vision/boxes.h"

#include <algorithm>

#include "framework/registry/op_builder.h"
#include "ops/nn/window.h"

namespace scull {
namespace {

void BoxCoderRule(InferShapeContext& c) {
  const BoxCoderSpec coder(c);
  c.SetOutputDim("OutputBox", {coder.rows, coder.columns, 4});
  c.ShareLoD(coder.prior_by_row ? "PriorBox" : "TargetBox", "OutputBox");
}

void BoxClipRule(InferShapeContext& c) {
  const DDim& boxes = c.GetInputDim("Input");
  const DDim& info = c.GetInputDim("ImInfo");
  SCULL_ENFORCE(boxes.size() >= 2 && boxes.at(-1) == 4, "Input must be boxes of 4 numbers");
  SCULL_ENFORCE(info.size() == 2 && info[1] == 3, "ImInfo must be [images, 3]");
  c.SetOutputDim("Output", boxes);
}

void IouRule(InferShapeContext& c) {
  c.SetOutputDim("Out", {CountBoxes(c, "X"), CountBoxes(c, "Y")});
  c.ShareLoD("X", "Out");
}

void YoloRule(InferShapeContext& c) {
  const YoloHead head = YoloSpec(c).head;
  const int64_t boxes = head.anchors * head.rows * head.columns;
  c.SetOutputDim("Boxes", {head.batch, boxes, 4});
  c.SetOutputDim("Scores", {head.batch, boxes, head.classes});
}

}  // namespace

int64_t CountBoxes(const ExecutionContext& c, const char* slot) {
  const DDim& dims = c.GetInputDim(slot);
  SCULL_ENFORCE(dims.size() == 2 && dims[1] == 4, slot, " must be [boxes, 4]");
  return dims[0];
}

BoxesByImage::BoxesByImage(const DenseTensor& boxes, const DenseTensor* counts)
    : boxes_(boxes),
      counts_(counts),
      images_(counts                ? counts->numel()
              : boxes.lod().empty() ? 1
                                    : std::ssize(boxes.lod().back()) - 1) {
  int64_t left = boxes.dims().at(0);
  for (int64_t image = 0; image < images_; ++image) {
    const int64_t count = CountOf(image);
    SCULL_ENFORCE(count >= 0 && count <= left, "image ", image, " is given ", count, " boxes when ",
                  left, " are left");
    left -= count;
  }
  SCULL_ENFORCE(left == 0, left, " boxes belong to no image");
}

int64_t BoxesByImage::CountOf(int64_t image) const {
  if (counts_) {
    return counts_->dtype() == DataType::kInt64 ? counts_->data<int64_t>()[image]
                                                : counts_->data<int32_t>()[image];
  }
  if (boxes_.lod().empty()) return boxes_.dims()[0];
  const auto& offsets = boxes_.lod().back();
  return static_cast<int64_t>(offsets[image + 1] - offsets[image]);
}

BoxCoderSpec::BoxCoderSpec(const ExecutionContext& c)
    : encodes(c.Attr<std::string_view>("code_type") == "encode_center_size"),
      edge(c.Attr<bool>("box_normalized") ? 0 : 1),
      prior_by_row(!encodes && c.Attr<int>("axis") == 1) {
  const int64_t priors = CountBoxes(c, "PriorBox");
  if (encodes) {
    rows = CountBoxes(c, "TargetBox");
    columns = priors;
  } else {
    const DDim& codes = c.GetInputDim("TargetBox");
    SCULL_ENFORCE(codes.size() == 3 && codes[2] == 4, "TargetBox must be [rows, columns, 4]");
    rows = codes[0];
    columns = codes[1];
    SCULL_ENFORCE_EQ(priors, prior_by_row ? rows : columns, "number of priors");
  }
  if (c.HasInput("PriorBoxVar")) {
    SCULL_ENFORCE_EQ(CountBoxes(c, "PriorBoxVar"), priors, "rows of PriorBoxVar");
  } else if (const auto shared = c.Attr<Reals>("variance"); !shared.empty()) {
    SCULL_ENFORCE_EQ(shared.size(), 4, "length of variance");
    std::ranges::copy(shared, variances.begin());
  }
}

YoloSpec::YoloSpec(const ExecutionContext& c) : anchor_sizes(c.Attr<FloatList>("anchors")) {
  SCULL_ENFORCE_EQ(c.InputTensor("X").rank(), 4, "rank of X");
  const Image map(c.GetInputDim("X"), false);
  SCULL_ENFORCE(!anchor_sizes.empty() && anchor_sizes.size() % 2 == 0,
                "anchors must be pairs of sizes, not ", anchor_sizes.size(), " numbers");
  head = {.batch = map.batch,
          .anchors = std::ssize(anchor_sizes) / 2,
          .classes = c.Attr<int>("class_num"),
          .rows = map.size[kHeight],
          .columns = map.size[kWidth],
          .threshold = c.Attr<float>("conf_thresh"),
          .centre_scale = c.Attr<float>("scale_x_y"),
          .downsample_ratio = c.Attr<float>("downsample_ratio"),
          .iou_weight = c.Attr<float>("iou_aware_factor"),
          .predicts_iou = c.Attr<bool>("iou_aware"),
          .clips = c.Attr<bool>("clip_bbox")};
  SCULL_ENFORCE_EQ(map.channels, head.anchors * (head.classes + (head.predicts_iou ? 6 : 5)),
                   "channels of X");
  SCULL_ENFORCE(c.GetInputDim("ImgSize") == DDim({map.batch, 2}), "ImgSize must be [", map.batch,
                ", 2]");
}

// clang-format off
SCULL_PURE_OP(box_coder, "Turns boxes into offsets from priors, or back.")
    .Input("PriorBox")
    .Input("PriorBoxVar").Optional()
    .Input("TargetBox")
    .Attr<std::string>("code_type", "encode_center_size")
        .OneOf({"encode_center_size", "decode_center_size"})
    .Attr<bool>("box_normalized", true)
    .Attr<int>("axis", 0).OneOf({0, 1})
    .Attr<FloatList>("variance", {})
    .Output("OutputBox")
    .Shape(BoxCoderRule)
    .Pir();

SCULL_PURE_OP(box_clip, "Holds boxes inside their images. ImInfo is height, width and scale.")
    .Input("Input")
    .Input("ImInfo")
    .Output("Output")
    .Shape(BoxClipRule)
    .Pir();

SCULL_PURE_OP(iou_similarity, "Intersection over union of each box of X with each box of Y.")
    .Input("X")
    .Input("Y")
    .Attr<bool>("box_normalized", true)
    .Output("Out")
    .Shape(IouRule);

SCULL_PURE_OP(yolo_box, "Decodes a YOLO head into boxes in pixels and scores for each class.")
    .Input("X")
    .Input("ImgSize")
    .Attr<IntList>("anchors")
    .Attr<int>("class_num").GreaterThan(0)
    .Attr<float>("conf_thresh", 0.01F)
    .Attr<int>("downsample_ratio", 32)
    .Attr<bool>("clip_bbox", true)
    .Attr<float>("scale_x_y", 1)
    .Attr<bool>("iou_aware", false)
    .Attr<float>("iou_aware_factor", 0.5)
    .Output("Boxes")
    .Output("Scores")
    .Shape(YoloRule)
    .Pir();
// clang-format on

}  // namespace scull
