#include "ops/rules.h"

namespace scull {

void SameAsX(InferShapeContext& context) {
  const DenseTensor& x = context.InputTensor("X");
  context.SetOutputDim("Out", x.dims(), x.dtype());
}

DDim BroadcastShape(const DDim& a, const DDim& b) {
  if (a.size() < b.size()) return BroadcastShape(b, a);
  DDim shape = a;
  for (int own = 0, axis = a.size() - b.size(); own < b.size(); ++own, ++axis) {
    SCULL_ENFORCE(a[axis] == b[own] || a[axis] == 1 || b[own] == 1, "sizes ", a[axis], " and ",
                  b[own], " of axis ", axis, " do not broadcast");
    if (a[axis] == 1) shape[axis] = b[own];
  }
  return shape;
}

void CheckBroadcastsTo(const ExecutionContext& context, const char* slot, const DDim& dims) {
  SCULL_ENFORCE(BroadcastShape(context.GetInputDim(slot), dims) == dims, slot, " is larger than ",
                dims);
}

}  // namespace scull
