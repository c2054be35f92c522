#include "ops/math/nanmedian.h"

#include "framework/registry/op_builder.h"
#include "ops/math/reduce.h"

namespace scull {
namespace {

void NanMedianRule(InferShapeContext& c) {
  const DDim& x = c.GetInputDim("X");
  const NanMedianSpec spec(c);
  DDim dims;
  for (int axis = 0; axis < x.size(); ++axis) {
    if (!spec.reduces[axis] || c.Attr<bool>("keepdim")) dims.push_back(spec.reduced[axis]);
  }
  c.SetOutputDim("Out", dims);
  if (spec.averages) dims.push_back(2);
  c.SetOutputDim("MedianIndex", dims, DataType::kInt64);
}

}  // namespace

NanMedianSpec::NanMedianSpec(const ExecutionContext& c)
    : reduced(c.GetInputDim("X")), averages(c.Attr<std::string_view>("mode") == "avg") {
  const Ints axes = c.Attr<Ints>("axis");
  if (axes.empty()) reduces.set();
  for (const int64_t axis : axes) reduces.set(AxisOf(reduced, axis));
  for (int axis = 0; axis < reduced.size(); ++axis) {
    if (reduces[axis]) reduced[axis] = 1;
  }
}

// clang-format off
SCULL_PURE_OP(nanmedian, "The median of what is not NaN along some axes, or along all.")
    .Input("X")
    .Attr<IntList>("axis", {})
    .Attr<bool>("keepdim", true)
    .Attr<std::string>("mode", "avg").OneOf({"avg", "min"})
    .Output("Out")
    .Output("MedianIndex").Optional().OfType(DataType::kInt64)
    .Shape(NanMedianRule)
    .Pir();
// clang-format on

}  // namespace scull
