#include "ops/quant/quantize.h"

#include <bit>

#include "framework/registry/op_builder.h"
#include "framework/registry/operator.h"
#include "ops/rules.h"

namespace scull {
namespace {

int HighestLevel(int64_t bits) {
  SCULL_ENFORCE(bits >= 1 && bits <= 16, "levels take 1 to 16 bits, not ", bits);
  return (1 << (bits - 1)) - 1;
}

bool IsLinear(const ExecutionContext& c) { return c.op().Type().ends_with("_linear"); }
bool IsByChannel(const ExecutionContext& c) { return c.op().Type().starts_with("fake_channel"); }

ScaleLayout LayoutOfX(const ExecutionContext& c) {
  return {c.GetInputDim("X"), IsLinear(c) || IsByChannel(c) ? c.Attr<int>("quant_axis") : -1};
}

void CheckScales(const DenseTensor& scales, int64_t count) {
  SCULL_ENFORCE_EQ(scales.numel(), count, "number of scales");
}

void MeasuredRule(InferShapeContext& c) {
  SameAsX(c);
  const QuantizeSpec spec(c);
  if (!spec.dequantizes) c.SetOutputDim("OutScale", {spec.layout.channels});
}

void LearnedRule(InferShapeContext& c) {
  SameAsX(c);
  CheckScales(c.InputTensor("InScale"), QuantizeSpec(c).layout.channels);
}

void DequantizeRule(InferShapeContext& c) {
  const DenseTensor& scales = c.InputTensor(IsByChannel(c) ? "Scales" : "Scale");
  CheckScales(scales, DequantizeSpec(c).layout.channels);
  c.SetOutputDim(IsLinear(c) ? "Y" : "Out", c.GetInputDim("X"), scales.dtype());
}

void QuantizeLinearRule(InferShapeContext& c) {
  CheckScales(c.InputTensor("Scale"), QuantizeSpec(c).layout.channels);
  c.SetOutputDim("Y", c.GetInputDim("X"));
}

// Paddle 3 states the levels that earlier versions derive from the bits.
void AddLevels(OpDesc& op) {
  const int highest =
      HighestLevel(op.attrs.contains("bit_length") ? op.Attr<int>("bit_length") : 8);
  op.attrs.emplace("qmax", highest);
  op.attrs.emplace("qmin", -highest - 1);
}

bool HasOneScale(const OpDesc& op) {
  return !op.inputs.contains("quant_axis") && op.Attr<int>("quant_axis") < 0;
}

void CheckIsInteger(const Attribute& qmax) {
  SCULL_ENFORCE(qmax.As<int>() >= 0 && std::has_single_bit(qmax.As<int>() + 1U),
                "only integer levels are implemented, and these end at ", qmax);
}

// clang-format off
void Rounding(OpBuilder& op) {
  op.Input("X")
      .Attr<int>("bit_length", 8)
      .Attr<int>("round_type", 1).OneOf({0, 1})
      .Output("Out").RankOf("X")
      .Shape(MeasuredRule);
}

// The statistics that training keeps are accepted, and neither read nor updated.
void Statistics(OpBuilder& op) {
  op.Input("InAccum").Optional().AsVariable()
      .Input("InState").Optional().AsVariable()
      .ForTraining("OutAccum", "InAccum")
      .ForTraining("OutState", "InState");
}

void LearnedScale(OpBuilder& op) {
  op.With(Rounding)
      .Input("InScale")
      .ForTraining("OutScale", "InScale")
      .LayoutAgnostic()
      .Shape(LearnedRule);
}

void Linear(OpBuilder& op) {
  op.Input("X")
      .Input("Scale")
      .Input("ZeroPoint").Optional().ShapeOnly()
      .With(Statistics)
      .Attr<int>("quant_axis", 0)
      .Attr<int>("bit_length", 8)
      .Attr<int>("qmin", -128)
      .Attr<int>("qmax", 127).Check(CheckIsInteger)
      .Attr<int>("round_type", 0).OneOf({0, 1})
      .Attr<bool>("only_observer", false)
      .Output("Y").RankOf("X")
      .LayoutAgnostic(HasOneScale)
      .ForTraining("OutScale", "Scale")
      .Upgrade(AddLevels)
      .Pir();
}

void ByRange(OpBuilder& op) {
  op.Input("X")
      .Input("Scale")
      .Attr<float>("max_range")
      .Output("Out").TypeOf("Scale").RankOf("X")
      .LayoutAgnostic()
      .Shape(DequantizeRule)
      .Pir();
}
// clang-format on

}  // namespace

ScaleLayout::ScaleLayout(const DDim& dims, int axis) : inner(dims.Product()) {
  if (axis < 0) return;
  channels = dims.at(axis);
  outer = dims.Product(0, axis);
  inner = dims.Product(axis + 1, dims.size());
}

QuantizeSpec::QuantizeSpec(const ExecutionContext& c)
    : layout(LayoutOfX(c)),
      highest(IsLinear(c) ? c.Attr<float>("qmax") : HighestLevel(c.Attr<int>("bit_length"))),
      ties_to_even(c.Attr<int>("round_type") == 0),
      dequantizes(c.op().Type().find("dequantize") != std::string::npos),
      only_observes(IsLinear(c) && c.Attr<bool>("only_observer")) {
  lowest = ties_to_even ? -highest - 1 : -highest;
}

DequantizeSpec::DequantizeSpec(const ExecutionContext& c) : layout(LayoutOfX(c)) {
  if (IsLinear(c)) {
    range = c.Attr<float>("qmax");
    only_observes = c.Attr<bool>("only_observer");
  } else if (!IsByChannel(c)) {
    range = c.Attr<float>("max_range");
  } else {
    // A second scale is that of the activations, and X is then a layer's output, not its weights.
    const InputList scales = c.Inputs("Scales");
    const auto bits = c.Attr<Ints>("quant_bits");
    SCULL_ENFORCE_LE(scales.size(), 2, "number of Scales");
    SCULL_ENFORCE_GE(bits.size(), scales.size(), "length of quant_bits");
    for (size_t i = 0; i < scales.size(); ++i) range *= static_cast<float>(HighestLevel(bits[i]));
    if (scales.size() == 1) return;
    CheckScales(scales[1], 1);
    layout = {c.GetInputDim("X"), c.Attr<int>("x_num_col_dims")};
  }
}

// clang-format off
SCULL_PURE_OP(fake_quantize_abs_max, "Rounds X to levels, scaled by its largest magnitude.")
    .With(Rounding)
    .Output("OutScale")
    .Pir();

SCULL_PURE_OP(fake_channel_wise_quantize_abs_max, "fake_quantize_abs_max for each channel.")
    .With(Rounding)
    .Attr<int>("quant_axis", 0).AtLeast(0)
    .Output("OutScale")
    .Pir();

SCULL_PURE_OP(fake_quantize_dequantize_abs_max, "fake_quantize_abs_max, and back to real values.")
    .With(Rounding)
    .LayoutAgnostic()
    .ForTraining("OutScale")
    .Pir();

SCULL_PURE_OP(fake_channel_wise_quantize_dequantize_abs_max,
              "fake_quantize_dequantize_abs_max for each channel.")
    .With(Rounding)
    .Attr<int>("quant_axis", 0).AtLeast(0)
    .ForTraining("OutScale")
    .Pir();

SCULL_PURE_OP(fake_quantize_moving_average_abs_max, "Rounds X to levels, with a learned scale.")
    .With(LearnedScale)
    .With(Statistics)
    .Pir();

SCULL_PURE_OP(fake_quantize_dequantize_moving_average_abs_max,
              "Rounds X to levels, with a learned scale, and goes back to real values.")
    .With(LearnedScale)
    .With(Statistics)
    .Pir();

SCULL_PURE_OP(fake_quantize_range_abs_max, "Rounds X to levels, with a learned scale.")
    .With(LearnedScale)
    .Input("Iter").Optional().AsVariable()
    .ForTraining("OutScales")
    .Pir();

SCULL_PURE_OP(moving_average_abs_max_scale, "X itself. Training measures its scale here.")
    .Input("X")
    .With(Statistics)
    .Output("Out").Optional().RankOf("X")
    .ForTraining("OutScale")
    .Shape(SameAsX)
    .Pir();

SCULL_PURE_OP(fake_dequantize_max_abs, "X * Scale / max_range.")
    .With(ByRange);

SCULL_PURE_OP(dequantize_abs_max, "X * Scale / max_range, for X stored as integers.")
    .With(ByRange);

SCULL_PURE_OP(fake_channel_wise_dequantize_max_abs, "Levels to real values, for each channel.")
    .Input("X")
    .Input("Scales").List()
    .Attr<IntList>("quant_bits", {8})
    .Attr<int>("quant_axis", 0).AtLeast(0)
    .Attr<int>("x_num_col_dims", 1).AtLeast(1)
    .Output("Out").TypeOf("Scales").RankOf("X")
    .Shape(DequantizeRule)
    .Pir();

SCULL_PURE_OP(quantize_linear, "Rounds X to levels. As in Paddle, ZeroPoint is not applied.")
    .With(Linear)
    .Shape(QuantizeLinearRule);

SCULL_PURE_OP(dequantize_linear, "Levels to real values. As in Paddle, ZeroPoint is not applied.")
    .With(Linear).TypeOf("Scale")
    .Shape(DequantizeRule);
// clang-format on

}  // namespace scull
