#pragma once

#include "framework/registry/execution_context.h"
#include "framework/registry/value_type.h"

namespace scull {

// Like DDim::Axis, but a 0-d tensor answers to axes 0 and -1.
int AxisOf(const DDim& dims, int64_t axis);

// The dtype of the indices that an op gives, by its attribute `dtype`.
DataType IndexType(const ExecutionContext& context);
DataType DeclaredIndexType(const TypeContext& context);

// The shape that X has after a reduction, with a 1 for each reduced axis. Naming no axis means
// all of them.
SCULL_API DDim ReducedShape(const ExecutionContext& context);

// A tensor seen as `outer * inner` lines along one axis, whose elements lie `inner` apart.
struct SCULL_API AxisLines {
  AxisLines(const DDim& dims, int64_t axis);  // a 0-d tensor is one line of one element

  SCULL_DEVICE int64_t count() const { return outer * inner; }
  SCULL_DEVICE int64_t start(int64_t line) const {
    return line / inner * length * inner + line % inner;
  }

  int64_t outer = 1, length = 1, inner = 1;
};

}  // namespace scull
