#include "framework/registry/op_builder.h"

namespace scull {
namespace {

void CastRule(InferShapeContext& context) {
  const auto dtype = context.Attr<DataType>("out_dtype");
  SCULL_ENFORCE(dtype != DataType::kUndefined, "out_dtype is not set");
  context.SetOutputDim("Out", context.GetInputDim("X"), dtype);
}

bool MayTruncate(const OpDesc& op) {
  return op.inputs.contains("out_dtype") || !IsFloatingPoint(op.Attr<DataType>("out_dtype"));
}

}  // namespace

// clang-format off
SCULL_PURE_OP(cast, "Converts X to another dtype.")
    .Input("X")
    .Attr<DataType>("in_dtype", DataType::kUndefined).ForRule()
    .Attr<DataType>("out_dtype").ForRule()
    .Output("Out").TypeOf("out_dtype")
    .Elementwise()
    .Stepwise(MayTruncate)
    .Shape(CastRule)
    .Pir({.renamed = "dtype=out_dtype"});
// clang-format on

}  // namespace scull
