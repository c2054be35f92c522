#pragma once

#include "framework/registry/execution_context.h"

namespace scull::fused {

// Of _transpose: for each axis of Out, its size and the step that it takes through X.
struct SCULL_API TransposeSpec {
  explicit TransposeSpec(const ExecutionContext& context);

  DDim result, strides;
};

}  // namespace scull::fused
