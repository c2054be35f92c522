// _shuffle(X) -> Out
//   Interleaves `groups` groups of the channels of NHWC images. Without `groups`, it stands for
//   what is spelled in NCHW as a reshape to `first_shape`, a swap of axes 1 and 2, and a reshape to
//   `last_shape`. That is nearly always such a shuffle, but a pass cannot know.
#pragma once

#include "framework/registry/execution_context.h"

namespace scull::fused {

struct SCULL_API ShuffleSpec {
  explicit ShuffleSpec(const ExecutionContext& context);

  int64_t groups;    // 0 unless it is a shuffle
  DDim first, last;  // the two shapes, with their sizes worked out
  DDim result;
};

}  // namespace scull::fused
