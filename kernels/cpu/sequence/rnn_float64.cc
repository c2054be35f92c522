// Recurrent layers in double precision, for which there is no packed product. Each sequence and
// direction goes through its steps alone.

#include "kernels/cpu/sequence/rnn_float64.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "framework/core/cpu_context.h"
#include "framework/registry/kernel.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

double Logistic(double x) { return 1 / (1 + std::exp(-x)); }

// One direction of one layer.
class DoubleCell {
 public:
  DoubleCell(const ExecutionContext& c, int64_t number)
      : mode_(c.Attr<std::string_view>("mode")),
        size_(c.Attr<int>("hidden_size")),
        weights_(c.Inputs("WeightList")),
        first_weight_(2 * number) {}

  int64_t gate_count() const { return weights_[first_weight_].dims()[0]; }

  // `gates` is room for twice gate_count(). Only an LSTM has a `memory`.
  void Advance(const double* input, double* gates, double* hidden, double* memory) const {
    const double* from_input = Project(first_weight_, input, gates);
    const double* from_hidden = Project(first_weight_ + 1, hidden, gates + gate_count());
    for (int64_t i = 0; i < size_; ++i) {
      const auto gate = [&](int k) {
        return from_input[k * size_ + i] + from_hidden[k * size_ + i];
      };
      if (mode_ == "LSTM") {
        memory[i] = Logistic(gate(1)) * memory[i] + Logistic(gate(0)) * std::tanh(gate(2));
        hidden[i] = Logistic(gate(3)) * std::tanh(memory[i]);
      } else if (mode_ == "GRU") {
        const int64_t at = 2 * size_ + i;
        const double candidate = std::tanh(from_input[at] + Logistic(gate(0)) * from_hidden[at]);
        hidden[i] = (hidden[i] - candidate) * Logistic(gate(1)) + candidate;
      } else {
        hidden[i] = mode_ == "RNN_RELU" ? std::max(gate(0), 0.0) : std::tanh(gate(0));
      }
    }
  }

 private:
  const double* Project(int64_t weight, const double* x, double* out) const {
    const int64_t depth = weights_[weight].dims()[1];
    const double* matrix = weights_[weight].data<double>();
    const double* bias = weights_[weights_.size() / 2 + weight].data<double>();
    for (int64_t row = 0; row < gate_count(); ++row) {
      out[row] = std::inner_product(x, x + depth, matrix + row * depth, bias[row]);
    }
    return out;
  }

  std::string_view mode_;
  int64_t size_;
  InputList weights_;
  int64_t first_weight_;
};

DenseTensor RunDoubleLayer(const ExecutionContext& c, int layer, const DenseTensor& input,
                           std::span<const int64_t> lengths) {
  const auto& ctx = c.device_context<CPUContext>();
  const int64_t steps = input.dims()[0], batch = input.dims()[1], features = input.dims()[2];
  const int64_t size = c.Attr<int>("hidden_size"), directions = c.Attr<bool>("is_bidirec") ? 2 : 1;
  const DoubleCell cells[] = {{c, layer * directions}, {c, (layer + 1) * directions - 1}};
  const int64_t room = 2 * cells[0].gate_count();
  DenseTensor output(DataType::kFloat64, {steps, batch, directions * size});
  DenseTensor scratch(DataType::kFloat64, {directions, batch, room});
  const double* const in = input.data<double>();
  double* const out = ctx.Alloc<double>(&output);
  double* const gates = ctx.Alloc<double>(&scratch);
  const OutputList states = c.Outputs("State");
  double* const hidden = states[0].data<double>();
  double* const memory = states[states.size() - 1].data<double>();

  const auto run = [&](int64_t task) {
    const int64_t direction = task / batch, sequence = task % batch;
    const int64_t state = (layer * directions * batch + task) * size;
    for (int64_t turn = 0; turn < steps; ++turn) {
      const int64_t step = direction == 0 ? turn : steps - 1 - turn, row = step * batch + sequence;
      double* const result = out + (row * directions + direction) * size;
      if (!lengths.empty() && step >= lengths[sequence]) {
        std::fill_n(result, size, 0.0);
        continue;
      }
      cells[direction].Advance(in + row * features, gates + task * room, hidden + state,
                               memory + state);
      std::copy_n(hidden + state, size, result);
    }
  };
  const double cost = static_cast<double>(steps) * static_cast<double>(room * (features + size));
  ctx.Launch(directions * batch, run, cost);
  return output;
}

}  // namespace

void RunRnnInDoubles(const ExecutionContext& c) {
  const auto& ctx = c.device_context<CPUContext>();
  const InputList initial = c.Inputs("PreState");
  const OutputList states = c.Outputs("State");
  for (size_t i = 0; i < states.size(); ++i) {
    std::copy_n(initial[i].data<double>(), initial[i].numel(), ctx.Alloc<double>(&states[i]));
  }
  DenseTensor input = c.InputTensor("Input");
  const auto* given = c.Input<DenseTensor>("SequenceLength");
  const std::vector<int64_t> lengths =
      given ? ReadLengths(*given, input.dims()[1], INT64_MAX) : std::vector<int64_t>();
  for (int layer = 0; layer < c.Attr<int>("num_layers"); ++layer) {
    input = RunDoubleLayer(c, layer, input, lengths);
  }
  c.Output<DenseTensor>("Out")->ShareBufferWith(input);
}

}  // namespace scull
