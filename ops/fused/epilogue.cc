#include "ops/fused/epilogue.h"

#include "ops/rules.h"

namespace scull::fused {

Attribute ToAttribute(const Activation& activation) {
  const auto [kind, alpha, beta, scale, shift] = activation;
  return FloatList{static_cast<float>(kind), alpha, beta, scale, shift};
}

Activation ActivationOf(const ExecutionContext& context, std::string_view attr) {
  const Attribute& attribute = context.GetAttr(attr);
  const Reals values = attribute.As<Reals>();
  SCULL_ENFORCE(
      values.size() == 5 && values[0] >= 0 && values[0] <= static_cast<int>(ActivationKind::kTanh),
      "not an activation: ", attribute);
  const auto at = [&](int i) { return static_cast<float>(values[i]); };
  return {static_cast<ActivationKind>(static_cast<int>(at(0))), at(1), at(2), at(3), at(4)};
}

void WithActivation(OpBuilder& op) { op.Attr<FloatList>("activation", {0, 0, 0, 1, 0}); }

void WithEpilogue(OpBuilder& op) {
  op.Input("Bias").Optional().Input("Slopes").Optional().Input("Residual").Optional();
  op.With(WithActivation);
}

void CheckVector(const ExecutionContext& context, std::string_view slot, int64_t count) {
  if (context.HasInput(slot)) {
    SCULL_ENFORCE_EQ(context.InputTensor(slot).numel(), count, "size of ", slot);
  }
}

void SetEpilogueOutput(InferShapeContext& context, const DDim& result, DataType dtype) {
  const int64_t channels = result.empty() ? 1 : result.at(-1);
  CheckVector(context, "Bias", channels);
  CheckVector(context, "Slopes", channels);
  const bool has_residual = context.HasInput("Residual");
  if (ActivationOf(context).kind == ActivationKind::kPRelu) {
    SCULL_ENFORCE(context.HasInput("Slopes") && !has_residual,
                  "prelu needs Slopes and no Residual");
  }
  context.SetOutputDim(
      "Out", has_residual ? BroadcastShape(result, context.GetInputDim("Residual")) : result,
      dtype);
}

}  // namespace scull::fused
