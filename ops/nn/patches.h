#pragma once

#include "framework/registry/execution_context.h"

namespace scull {

// The patches that a kernel sees as it slides over an NCHW image. Pairs are height, then width.
struct SCULL_API PatchSpec {
  explicit PatchSpec(const ExecutionContext& context);

  int64_t image[2] = {};
  int64_t kernel[2] = {};
  int64_t stride[2] = {};
  int64_t dilation[2] = {};
  int64_t before[2] = {};
  int64_t count[2] = {};  // of patches
};

}  // namespace scull
