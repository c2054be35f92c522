#include <algorithm>

#include "ops/passes/packer.h"
#include "ops/passes/passes.h"
#include "ops/passes/queries.h"

namespace scull {
namespace {

// One direction of one layer.
struct Cell {
  std::string input_weight, hidden_weight;
  std::vector<float> bias;
};

// WeightList holds two matrices for each cell, and then two biases for each.
std::optional<std::vector<Cell>> ReadCells(const Graph& graph, const OpDesc& rnn, int64_t hidden,
                                           int64_t count) {
  const std::vector<std::string>& names = rnn.Inputs("WeightList");
  if (count < 1 || std::ssize(names) != 4 * count) return {};
  std::vector<Cell> cells;
  for (int64_t i = 0; i < count; ++i) {
    const DenseTensor* input = FloatConstant(graph, names[2 * i]);
    const DenseTensor* recurrent = FloatConstant(graph, names[2 * i + 1]);
    if (!input || !recurrent || input->rank() != 2 || input->dims()[0] != 4 * hidden ||
        recurrent->dims() != DDim{4 * hidden, hidden}) {
      return {};
    }
    cells.push_back({names[2 * i], names[2 * i + 1], std::vector<float>(4 * hidden)});
    for (const int which : {0, 1}) {
      const DenseTensor* bias = FloatConstant(graph, names[2 * (count + i) + which]);
      if (!bias || bias->dims() != DDim{4 * hidden}) return {};
      for (int64_t j = 0; j < 4 * hidden; ++j) cells.back().bias[j] += bias->data<float>()[j];
    }
  }
  return cells;
}

AttributeMap SizesOf(const Graph& graph, const std::string& weight) {
  const DDim& dims = graph.Constant(weight)->dims();
  return {{"depth", dims[1]}, {"columns", dims[0]}};
}

void FuseLstm(Graph& graph, Packer& packer, Graph::Node* rnn) {
  const auto is_needed = [&](const std::string& name) { return graph.IsNeeded(name); };
  const std::vector<std::string>& states = rnn->Inputs("PreState");
  const bool is_lstm = rnn->Attr<std::string_view>("mode") == "LSTM" && states.size() == 2;
  const bool gives_only_out =
      std::ranges::count_if(rnn->OutputNames(), is_needed) == 1 && is_needed(rnn->Output("Out"));
  if (!Require(rnn, is_lstm, "it is not an LSTM") ||
      !Require(rnn, rnn->Inputs("SequenceLength").empty(), "it has a SequenceLength") ||
      !Require(rnn, gives_only_out, "its last state is used")) {
    return;
  }
  const int64_t hidden = rnn->Attr<int>("hidden_size");
  const int64_t directions = rnn->Attr<bool>("is_bidirec") ? 2 : 1;
  const auto cells = ReadCells(graph, *rnn, hidden, directions * rnn->Attr<int>("num_layers"));
  if (!Require(rnn, cells.has_value(), "its weights are not float32 constants")) return;

  const auto pack = [&](const std::string& weight) {
    OpDesc op{"_pack_matrix", {{"Matrix", {weight}}}, {}, SizesOf(graph, weight)};
    op.attrs["transposed"] = true;
    return packer.Pack(rnn, std::move(op));
  };
  std::string x = rnn->Input("Input");
  for (int64_t first = 0; first < std::ssize(*cells); first += directions) {
    OpDesc layer{"_lstm",
                 {{"InitH", {states[0]}}, {"InitC", {states[1]}}},
                 {},
                 {{"hidden", hidden}, {"first_state", first}, {"states", std::ssize(*cells)}}};
    for (const Cell& cell : std::span(*cells).subspan(first, directions)) {
      const std::string gates = graph.NewName(x);
      graph.InsertBefore(rnn, {"_linear",
                               {{"X", {x}},
                                {"Matrix", {pack(cell.input_weight)}},
                                {"Bias", {AddVector(graph, x, cell.bias)}}},
                               {{"Out", {gates}}},
                               SizesOf(graph, cell.input_weight)});
      layer.inputs["Gates"].push_back(gates);
      layer.inputs["Matrix"].push_back(pack(cell.hidden_weight));
    }
    const bool is_last = first + directions == std::ssize(*cells);
    x = is_last ? rnn->Output("Out") : graph.NewName(x);
    layer.outputs["Out"] = {x};
    if (is_last) return graph.Replace(rnn, std::move(layer));
    graph.InsertBefore(rnn, std::move(layer));
  }
}

}  // namespace

void FuseLstms(Graph& graph) {
  Packer packer(graph);
  for (Graph::Node* node : graph.Nodes()) {
    if (node->type == "rnn" && RequireReplaceable(node)) FuseLstm(graph, packer, node);
  }
}

}  // namespace scull
