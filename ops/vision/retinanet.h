#pragma once

#include "ops/vision/nms.h"

namespace scull {

struct RetinanetSpec {
  explicit RetinanetSpec(const ExecutionContext& context);

  int64_t most_candidates;  // of a level, in an image
  int64_t most_detections;  // in an image
  float score_threshold;    // for all levels but the last
  Suppression suppression;
};

}  // namespace scull
