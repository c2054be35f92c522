#include "framework/registry/op_builder.h"

namespace scull {
namespace {

void RnnRule(InferShapeContext& c) {
  const DDim& input = c.GetInputDim("Input");
  SCULL_ENFORCE_EQ(input.size(), 3, "rank of Input");
  SCULL_ENFORCE_GE(input[2], 1, "features of Input");
  const auto mode = c.Attr<std::string_view>("mode");
  const int64_t size = c.Attr<int>("hidden_size"), directions = c.Attr<bool>("is_bidirec") ? 2 : 1;
  const int64_t cells = c.Attr<int>("num_layers") * directions;
  const int64_t gates = size * (mode == "LSTM" ? 4 : mode == "GRU" ? 3 : 1);

  const InputList weights = c.Inputs("WeightList");
  SCULL_ENFORCE_EQ(weights.size(), 4 * cells, "number of weights");
  for (int64_t cell = 0; cell < cells; ++cell) {
    const int64_t features = cell < directions ? input[2] : directions * size;
    for (const int64_t i : {2 * cell, 2 * cell + 1}) {
      SCULL_ENFORCE_EQ(weights[i].dims(), DDim({gates, i % 2 == 0 ? features : size}),
                       "shape of weight ", i);
      SCULL_ENFORCE_EQ(weights[2 * cells + i].numel(), gates, "size of bias ", i);
    }
  }
  const std::vector<DDim> states = c.GetInputsDim("PreState");
  SCULL_ENFORCE_EQ(states.size(), mode == "LSTM" ? 2 : 1, "number of initial states");
  for (const DDim& state : states) {
    SCULL_ENFORCE_EQ(state, DDim({cells, input[1], size}), "shape of an initial state");
  }
  c.SetOutputDim("Out", {input[0], input[1], directions * size});
  c.SetOutputsDim("State", states);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(rnn,
              "Layers of LSTM, GRU or plain cells over Input[step][batch]. WeightList has the "
              "input and hidden weights of each layer and direction, and then their biases.")
    .Input("Input")
    .Input("PreState").List()
    .Input("WeightList").List()
    .Input("SequenceLength").Optional()
    .Attr<std::string>("mode", "RNN_TANH").OneOf({"LSTM", "GRU", "RNN_TANH", "RNN_RELU"})
    .Attr<int>("hidden_size", 100).AtLeast(1)
    .Attr<int>("num_layers", 1).AtLeast(1)
    .Attr<bool>("is_bidirec", false)
    .Output("Out").OfRank(3)
    .Output("State").List().OfRank(3)
    .ForTraining("DropoutState")
    .ForTraining("Reserve")
    .Shape(RnnRule)
    .Pir({.operands = "Input, PreState, WeightList, SequenceLength, _", .results = "Out, _, State"});
// clang-format on

}  // namespace scull
