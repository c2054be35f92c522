// The older recurrent layers, on LoD sequences and single steps.

#include "framework/registry/op_builder.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

void ExpectShape(const InferShapeContext& c, const char* slot, const DDim& dims) {
  if (c.HasInput(slot)) SCULL_ENFORCE_EQ(c.GetInputDim(slot), dims, "shape of ", slot);
}

void ExpectBias(const InferShapeContext& c, int64_t size) {
  if (c.HasInput("Bias")) SCULL_ENFORCE_EQ(c.InputTensor("Bias").numel(), size, "size of Bias");
}

// Checks Input and Weight of an op whose input already holds its share of each gate.
int64_t HiddenSize(const InferShapeContext& c, int gates) {
  const DDim& input = c.GetInputDim("Input");
  SCULL_ENFORCE_EQ(input.size(), 2, "rank of Input");
  const int64_t size = input[1] / gates;
  SCULL_ENFORCE(size > 0 && input[1] % gates == 0, "Input has ", input[1],
                " columns, which are not ", gates, " gates");
  ExpectShape(c, "Weight", {size, input[1]});
  return size;
}

void GruRule(InferShapeContext& c) {
  const int64_t size = HiddenSize(c, 3);
  ExpectShape(c, "H0", {Sequences(c.InputTensor("Input"), "Input").count(), size});
  ExpectBias(c, 3 * size);
  c.SetOutputDim("Hidden", {c.GetInputDim("Input")[0], size});
}

void LstmRule(InferShapeContext& c) {
  const int64_t size = HiddenSize(c, 4);
  const DDim states = {Sequences(c.InputTensor("Input"), "Input").count(), size};
  ExpectShape(c, "H0", states);
  ExpectShape(c, "C0", states);
  ExpectBias(c, (c.Attr<bool>("use_peepholes") ? 7 : 4) * size);
  const DDim steps = {c.GetInputDim("Input")[0], size};
  for (const char* slot : {"Hidden", "Cell"}) c.SetOutputDim(slot, steps);
}

void GruUnitRule(InferShapeContext& c) {
  const int64_t size = HiddenSize(c, 3);
  const DDim hidden = {c.GetInputDim("Input")[0], size};
  ExpectShape(c, "HiddenPrev", hidden);
  ExpectBias(c, 3 * size);
  c.SetOutputDim("Gate", c.GetInputDim("Input"));
  for (const char* slot : {"ResetHiddenPrev", "Hidden"}) c.SetOutputDim(slot, hidden);
}

void LstmUnitRule(InferShapeContext& c) {
  const DDim& cell = c.GetInputDim("C_prev");
  SCULL_ENFORCE_EQ(cell.size(), 2, "rank of C_prev");
  ExpectShape(c, "X", {cell[0], DDim{4, cell[1]}.Product()});
  for (const char* slot : {"C", "H"}) c.SetOutputDim(slot, cell);
}

void IsActivation(const Attribute& value) {
  const auto name = value.As<std::string_view>();
  SCULL_ENFORCE(name == "identity" || name == "sigmoid" || name == "tanh" || name == "relu", "'",
                name, "' is not identity, sigmoid, tanh or relu");
}

}  // namespace

// clang-format off
SCULL_PURE_OP(gru, "A GRU over each sequence. Input holds the update, reset and candidate gates.")
    .Input("Input")
    .Input("H0").Optional()
    .Input("Weight")
    .Input("Bias").Optional()
    .Attr<std::string>("activation", "tanh").Check(IsActivation)
    .Attr<std::string>("gate_activation", "sigmoid").Check(IsActivation)
    .Attr<bool>("origin_mode", false)
    .Attr<bool>("is_reverse", false)
    .Output("Hidden")
    .ForTraining("BatchGate")
    .ForTraining("BatchResetHiddenPrev")
    .ForTraining("BatchHidden")
    .Shape(GruRule)
    .Pir({.results = "_, _, _, Hidden"});

SCULL_PURE_OP(lstm,
              "An LSTM over each sequence. Input holds the candidate, input, forget and output "
              "gates; with peepholes, Bias ends with their weights.")
    .Input("Input")
    .Input("H0").Optional()
    .Input("C0").Optional()
    .Input("Weight")
    .Input("Bias")
    .Attr<std::string>("gate_activation", "sigmoid").Check(IsActivation)
    .Attr<std::string>("cell_activation", "tanh").Check(IsActivation)
    .Attr<std::string>("candidate_activation", "tanh").Check(IsActivation)
    .Attr<bool>("use_peepholes", true)
    .Attr<bool>("is_reverse", false)
    .Output("Hidden")
    .Output("Cell").Optional()
    .ForTraining("BatchGate")
    .ForTraining("BatchCellPreAct")
    .Shape(LstmRule)
    .Pir();

SCULL_PURE_OP(gru_unit, "One step of `gru`. Activations 0 to 3 are identity, sigmoid, tanh, relu.")
    .Input("Input")
    .Input("HiddenPrev")
    .Input("Weight")
    .Input("Bias").Optional()
    .Attr<int>("activation", 2).OneOf({0, 1, 2, 3})
    .Attr<int>("gate_activation", 1).OneOf({0, 1, 2, 3})
    .Attr<bool>("origin_mode", false)
    .Output("Gate").Optional()
    .Output("ResetHiddenPrev").Optional()
    .Output("Hidden")
    .Shape(GruUnitRule)
    .Pir();

SCULL_PURE_OP(lstm_unit, "One LSTM step. X holds the input, forget, output and candidate gates.")
    .Input("X")
    .Input("C_prev")
    .Attr<float>("forget_bias", 0)
    .Output("C")
    .Output("H")
    .Shape(LstmUnitRule);
// clang-format on

}  // namespace scull
