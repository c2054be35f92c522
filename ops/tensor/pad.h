#pragma once

#include "framework/registry/execution_context.h"

namespace scull {

// What lies beyond the ends of an axis.
enum class Border { kConstant, kReflect, kReplicate, kCircular };

// A box cut from X as `border` continues it in every direction. Tiling and rolling are circular
// padding.
struct SCULL_API PadSpec {
  explicit PadSpec(const ExecutionContext& context);

  DDim dims;  // of the output
  // These three describe the same elements, with neighbouring unpadded axes joined.
  DDim input;
  DDim output;
  DDim before;  // where the input starts in the output, which may be negative
  Border border = Border::kCircular;
  uint64_t value[2] = {};  // the bytes of the constant
};

}  // namespace scull
