// Private ops that take about one step for each element.

#include "ops/fused/elementwise.h"

#include "framework/registry/op_traits.h"
#include "ops/math/reduce.h"
#include "ops/rules.h"

namespace scull::fused {
namespace {

void ActivateShape(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  if (ActivationOf(context).kind == ActivationKind::kPRelu) {
    SCULL_ENFORCE_EQ(context.InputTensor("Slopes").numel(), x.at(-1), "number of slopes");
  }
  SameAsX(context);
}

void BinaryShape(InferShapeContext& context) {
  SCULL_ENFORCE(ActivationOf(context).kind != ActivationKind::kPRelu,
                "the activation cannot be prelu");
  context.SetOutputDim("Out", BroadcastShape(context.GetInputDim("X"), context.GetInputDim("Y")));
}

void SoftmaxShape(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  (x.empty() ? DDim{1} : x).Axis(context.Attr<int64_t>("axis"));
  SameAsX(context);
}

void LastAxisShape(InferShapeContext& context) {
  DDim dims = context.GetInputDim("X");
  const int64_t length = std::exchange(dims[dims.Axis(-1)], 1);
  if (!context.Attr<bool>("keepdims")) dims.erase(dims.size() - 1);
  SCULL_ENFORCE(length > 0 || dims.Product() == 0, "an empty axis has no largest element");
  context.SetOutputDim("Out", dims, IndexType(context));
}

void LayerNormShape(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  const int64_t columns = x.Product(x.Axis(context.Attr<int64_t>("axis")), x.size());
  CheckVector(context, "Scale", columns);
  CheckVector(context, "Bias", columns);
  SameAsX(context);
}

}  // namespace

void MayBeOverwritten(OpBuilder& op) {
  std::vector<std::string>& slots = op.traits().overwritable;
  if (slots.empty()) op.Attr<std::vector<std::string>>("may_overwrite", {});
  slots.push_back(op.last_slot().name);
}

BinarySpec::BinarySpec(const ExecutionContext& context) : ActivationSpec(context) {
  const auto name = context.Attr<std::string_view>("operation");
  op = name == "add"   ? BinaryOp::kAdd
       : name == "sub" ? BinaryOp::kSubtract
       : name == "mul" ? BinaryOp::kMultiply
                       : BinaryOp::kDivide;
}

// clang-format off
SCULL_PURE_OP(_activate, "An activation and a scalar affine step.")
    .Input("X").With(MayBeOverwritten)
    .Input("Slopes").Optional()
    .With(WithActivation)
    .Output("Out").RankOf("X")
    .Shape(ActivateShape);

SCULL_PURE_OP(_binary, "Arithmetic that broadcasts by NumPy's rule, and an activation.")
    .Input("X").With(MayBeOverwritten)
    .Input("Y").With(MayBeOverwritten)
    .Attr<std::string>("operation").OneOf({"add", "sub", "mul", "div"})
    .With(WithActivation)
    .Output("Out")
    .OfRank([](const TypeContext& c) { return HigherRank(c.Input("X").rank, c.Input("Y").rank); })
    .Shape(BinaryShape);

SCULL_PURE_OP(_softmax, "Softmax along an axis.")
    .Input("X").With(MayBeOverwritten)
    .Attr<int>("axis")
    .Output("Out").RankOf("X")
    .Inexact()
    .Shape(SoftmaxShape);

SCULL_PURE_OP(_arg_max, "arg_max along the last axis.")
    .Input("X")
    .Attr<bool>("keepdims")
    .Attr<DataType>("dtype")
    .Output("Out").OfType(DeclaredIndexType)
    .Stepwise()
    .Shape(LastAxisShape);

SCULL_PURE_OP(_layer_norm, "Normalises over the axes from `axis` on.")
    .Input("X").With(MayBeOverwritten)
    .Input("Scale").Optional()
    .Input("Bias").Optional()
    .Attr<int>("axis")
    .Attr<float>("epsilon")
    .Output("Out").RankOf("X")
    .Inexact()
    .Shape(LayerNormShape);
// clang-format on

}  // namespace scull::fused
