// Ops that describe a tensor.

#include "framework/registry/op_builder.h"

namespace scull {
namespace {

void Describe(InferShapeContext& context, const DDim& dims, DataType dtype) {
  context.SetOutputDim("Out", dims, dtype);
  context.SetOutputLoD("Out", {});
}

void ShapeShape(InferShapeContext& context) {
  Describe(context, {context.GetInputDim("Input").size()}, context.Attr<DataType>("dtype"));
}

void SizeShape(InferShapeContext& context) { Describe(context, {}, DataType::kInt64); }

void IsEmptyShape(InferShapeContext& context) { Describe(context, {}, DataType::kBool); }

void GiveInt64(OpDesc& op) { op.attrs["dtype"] = DataType::kInt64; }

}  // namespace

// clang-format off
SCULL_PURE_OP(shape, "The sizes of Input's axes.")
    .Input("Input").ShapeOnly()
    .Attr<DataType>("dtype", DataType::kInt32).OneOf({DataType::kInt32, DataType::kInt64}).ForRule()
    .Output("Out").TypeOf("dtype").OfRank(1)
    .Shape(ShapeShape)
    .RunsOnHost()
    .Pir()
    .Pir({.name = "shape64", .adjust = GiveInt64});

SCULL_PURE_OP(size, "The number of elements in Input.")
    .Input("Input").ShapeOnly()
    .Output("Out").OfType(DataType::kInt64).OfRank(0)
    .Shape(SizeShape)
    .RunsOnHost()
    .Pir({.name = "numel"});

SCULL_PURE_OP(is_empty, "Whether X has no elements.")
    .Input("X").ShapeOnly()
    .Output("Out").OfType(DataType::kBool).OfRank(0)
    .Shape(IsEmptyShape)
    .RunsOnHost()
    .Pir();
// clang-format on

}  // namespace scull
