#pragma once

#include <array>
#include <vector>

#include "framework/registry/execution_context.h"

namespace scull {

// Throws unless the input is [count, 4], and returns the count.
int64_t CountBoxes(const ExecutionContext& context, const char* slot);

// Which rows of a list of boxes belong to which image. A tensor of counts on the host says so, or
// else the list's LoD; with neither, all belong to one image.
class SCULL_API BoxesByImage {
 public:
  // Throws unless the counts add up to the rows.
  BoxesByImage(const DenseTensor& boxes, const DenseTensor* counts);

  int64_t images() const { return images_; }
  int64_t CountOf(int64_t image) const;

 private:
  const DenseTensor& boxes_;
  const DenseTensor* counts_;
  int64_t images_;
};

struct SCULL_API BoxCoderSpec {
  explicit BoxCoderSpec(const ExecutionContext& context);

  bool encodes;
  float edge;  // 1 if boxes are in pixels and include both edges, else 0
  int64_t rows;
  int64_t columns;
  bool prior_by_row;
  std::array<float, 4> variances{1, 1, 1, 1};  // unless each prior has its own
};

struct YoloHead {
  int64_t batch, anchors, classes, rows, columns;
  float threshold;
  float centre_scale;
  float downsample_ratio;
  float iou_weight;
  bool predicts_iou;
  bool clips;
};

struct SCULL_API YoloSpec {
  explicit YoloSpec(const ExecutionContext& context);

  YoloHead head;
  std::vector<float> anchor_sizes;  // width, height, width, ...
};

}  // namespace scull
