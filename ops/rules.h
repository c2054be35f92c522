#pragma once

// Shape rules that many families share.

#include "framework/registry/execution_context.h"

namespace scull {

// Out has the shape and dtype of X.
void SameAsX(InferShapeContext& context);

// NumPy's rule: shapes meet at their last axes, and a size of 1 stretches.
DDim BroadcastShape(const DDim& a, const DDim& b);

// Throws unless the input stretches to this shape.
void CheckBroadcastsTo(const ExecutionContext& context, const char* slot, const DDim& dims);

}  // namespace scull
