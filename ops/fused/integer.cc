#include "ops/fused/integer.h"

#include "ops/fused/conv.h"
#include "ops/fused/elementwise.h"
#include "ops/fused/matmul.h"
#include "ops/rules.h"

namespace scull::fused {
namespace {

void QuantizedShape(InferShapeContext& context) {
  context.SetOutputDim("Out", context.GetInputDim("X"), DataType::kInt8);
}

void PackedLevelsShape(InferShapeContext& context) {
  const FilterSpec filter(context);
  CheckVector(context, "Levels", filter.shape.Product());
  CheckVector(context, "Channels", kChannelRows * filter.out_channels);
  context.SetOutputDim("Out", {-1}, DataType::kInt32);
}

DataType IntegerResultType(bool writes_levels) {
  return writes_levels ? DataType::kInt8 : DataType::kFloat32;
}

void SetIntegerOutput(InferShapeContext& context, const DDim& result) {
  const bool writes_levels = context.Attr<bool>("writes_levels");
  const IntegerSteps steps(context);
  SCULL_ENFORCE(steps.last || !writes_levels, "there is no last rounding to give the levels");
  const bool has_residual = context.HasInput("Residual");
  SCULL_ENFORCE(!has_residual || steps.activation.kind != ActivationKind::kPRelu,
                "prelu cannot follow a Residual");
  context.SetOutputDim(
      "Out", has_residual ? BroadcastShape(result, context.GetInputDim("Residual")) : result,
      IntegerResultType(writes_levels));
}

// clang-format off
void IntegerLayer(OpBuilder& op) {
  op.Input("X")
    .Input("Filter")
    .Input("Residual").Optional()
    .Attr<FloatList>("first_rounding", {})
    .Attr<float>("residual_step", 1)
    .Attr<FloatList>("second_rounding", {})
    .With(WithActivation)
    .Attr<FloatList>("last_rounding", {})
    .Attr<bool>("writes_levels", false)
    .Output("Out")
    .OfType([](const TypeContext& c) {
      return IntegerResultType(c.op().Attr<bool>("writes_levels"));
    });
}
// clang-format on

}  // namespace

Attribute ToAttribute(const Rounding& rounding) {
  const auto [factor, lowest, highest, ties_to_even, step] = rounding;
  return rounding ? FloatList{factor, lowest, highest, ties_to_even ? 1.0F : 0.0F, step}
                  : FloatList{};
}

Rounding ToRounding(const Attribute& attribute) {
  const Reals values = attribute.As<Reals>();
  if (values.empty()) return {};
  SCULL_ENFORCE(values.size() == 5 && values[0] > 0 && values[1] >= -128 && values[2] <= 127,
                "not a rounding: ", attribute);
  const auto at = [&](int i) { return static_cast<float>(values[i]); };
  return {at(0), at(1), at(2), at(3) != 0, at(4)};
}

IntegerSteps::IntegerSteps(const ExecutionContext& context)
    : first(ToRounding(context.GetAttr("first_rounding"))),
      second(ToRounding(context.GetAttr("second_rounding"))),
      last(ToRounding(context.GetAttr("last_rounding"))),
      residual_step(context.Attr<float>("residual_step")),
      activation(ActivationOf(context)) {}

// clang-format off
SCULL_PURE_OP(_round, "The real values for which the levels of X stand.")
    .Input("X").With(MayBeOverwritten)
    .Attr<FloatList>("rounding")
    .Output("Out").RankOf("X")
    .LayoutAgnostic()
    .Shape(SameAsX);

SCULL_PURE_OP(_quantize, "The levels of X.")
    .Input("X")
    .Attr<FloatList>("rounding")
    .Output("Out").OfType(DataType::kInt8).RankOf("X")
    .Shape(QuantizedShape);

SCULL_PURE_OP(_pack_levels, "Rearranges a filter for this place's integer layers.")
    .Input("Levels")
    .Input("Channels")
    .With(WithFilter)
    .Output("Out").OfType(DataType::kInt32)
    .Shape(PackedLevelsShape);

SCULL_PURE_OP(_int8_conv2d, "A convolution of NHWC levels, and the steps after it.")
    .With(IntegerLayer).OfRank(4)
    .With(WithFilter)
    .Inexact()
    .Shape([](InferShapeContext& c) { SetIntegerOutput(c, FusedConvSpec(c).conv.out.dims()); })
    .Flops(ConvFlops);

SCULL_PURE_OP(_int8_linear, "Levels times a matrix of levels, and the steps after it.")
    .With(IntegerLayer).OfRank(LinearRank)
    .With(WithLinear)
    .Inexact()
    .Shape([](InferShapeContext& c) { SetIntegerOutput(c, LinearSpec(c).result); })
    .Flops(LinearFlops);
// clang-format on

}  // namespace scull::fused
