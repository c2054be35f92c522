#pragma once

#include "framework/registry/execution_context.h"

namespace scull {

// What the multiclass_nms ops and matrix_nms share. Either all classes score the same boxes, with
// BBoxes [images, boxes, size] and Scores [images, classes, boxes], or each class has its own, with
// BBoxes [boxes, classes, size] and Scores [boxes, classes].
struct DetectionSpec {
  explicit DetectionSpec(const ExecutionContext& context);

  bool shares_boxes;
  int64_t classes;
  int64_t box_size;  // 4 for a rectangle, else the coordinates of a polygon's corners
  int64_t background;
  int64_t most_candidates;  // of a class, in an image
  int64_t most_detections;  // in an image
  float score_threshold;
  float edge;  // 1 if boxes are in pixels and include both edges, else 0
};

// Greedy suppression drops a box that overlaps a better one by more than `threshold`. While that is
// over a half, each box kept multiplies it by `decay`.
struct Suppression {
  float threshold;
  float decay = 1;
};

struct MulticlassNmsSpec : DetectionSpec {
  explicit MulticlassNmsSpec(const ExecutionContext& context);

  Suppression suppression;
};

struct MatrixNmsSpec : DetectionSpec {
  explicit MatrixNmsSpec(const ExecutionContext& context);

  float post_threshold;
  bool gaussian;
  float sigma;
};

struct ProposalSpec {
  explicit ProposalSpec(const ExecutionContext& context);

  bool knows_scale;  // an image's row is height, width and scale, as in the first version
  int64_t most_candidates;
  int64_t most_proposals;
  float min_size;
  float edge;
  Suppression suppression;
};

// An attribute that limits a count.
int64_t LimitIn(const ExecutionContext& c, const char* attr, int least);

}  // namespace scull
