// The input's share of every gate is one large product for all steps. Only the hidden state's
// share has to be computed step by step, and the two directions do that side by side.

#include <algorithm>
#include <array>

#include "kernels/cpu/sequence/recurrent.h"
#include "kernels/cpu/simd/rows.h"
#include "ops/sequence/sequence.h"

namespace scull::recurrent {
namespace {

// Gates are in the order reset, update, candidate. The reset gate scales the hidden state's share.
void GruStep(const float* from_input, float* from_hidden, int64_t size, float* hidden) {
  float* const reset = from_hidden;
  float* const update = from_hidden + size;
  float* const candidate = from_hidden + 2 * size;
  for (int64_t i = 0; i < 2 * size; ++i) from_hidden[i] += from_input[i];
  Activate(kSigmoid, from_hidden, 2 * size, from_hidden);
  for (int64_t i = 0; i < size; ++i) {
    candidate[i] = from_input[2 * size + i] + reset[i] * candidate[i];
  }
  Activate(kTanh, candidate, size, candidate);
  for (int64_t i = 0; i < size; ++i) {
    hidden[i] = (hidden[i] - candidate[i]) * update[i] + candidate[i];
  }
}

class Rnn {
 public:
  static constexpr const char* kWeights = "WeightList";

  explicit Rnn(const ExecutionContext& c) {
    const InputList weights = c.Inputs(kWeights);
    for (size_t i = 0; i < weights.size() / 2; ++i) {
      const DDim& dims = weights[i].dims();
      matrices_.emplace_back(
          c.device_context(),
          simd::MatrixSource{weights[i].data<float>(), dims[1], dims[0], dims[1], true});
    }
  }

  void Run(const ExecutionContext& c) const {
    const auto& ctx = c.device_context<CPUContext>();
    const InputList initial = c.Inputs("PreState");
    const OutputList states = c.Outputs("State");
    for (size_t i = 0; i < states.size(); ++i) {
      std::copy_n(initial[i].data<float>(), initial[i].numel(), ctx.Alloc<float>(&states[i]));
    }

    DenseTensor input = c.InputTensor("Input");
    DenseTensor* const out = c.Output<DenseTensor>("Out");
    const auto mode = c.Attr<std::string_view>("mode");
    Pass pass{.steps = input.dims()[0],
              .batch = input.dims()[1],
              .directions = c.Attr<bool>("is_bidirec") ? 2 : 1,
              .is_lstm = mode == "LSTM",
              .is_gru = mode == "GRU",
              .activation = mode == "RNN_RELU" ? kRelu : kTanh,
              .weights = c.Inputs(kWeights),
              .hidden = states[0].data<float>(),
              .cell = states[states.size() - 1].data<float>()};
    if (const auto* lengths = c.Input<DenseTensor>("SequenceLength")) {
      pass.lengths = ReadLengths(*lengths, pass.batch, INT64_MAX);
    }
    for (int64_t first = 0; 2 * first < std::ssize(matrices_); first += pass.directions) {
      DenseTensor output(DataType::kFloat32, out->dims());
      RunLayer(ctx, pass, first, input.data<float>(), ctx.Alloc<float>(&output));
      input = std::move(output);
    }
    out->ShareBufferWith(input);
  }

 private:
  // What all layers of one run have in common. A "cell" is one direction of one layer.
  struct Pass {
    int64_t steps, batch, directions;
    bool is_lstm, is_gru;
    simd::Activation activation;
    InputList weights;
    float* hidden;  // [cell][batch][size]
    float* cell;
    std::vector<int64_t> lengths = {};
  };

  void RunLayer(const CPUContext& ctx, const Pass& pass, int64_t first_cell, const float* input,
                float* output) const {
    const int64_t rows = pass.steps * pass.batch, width = matrices_.back().columns();
    // After the rows of all steps comes room for the hidden state's share of one step.
    DenseTensor scratch(DataType::kFloat32, {pass.directions, rows + pass.batch, width});
    float* const all_gates = ctx.Alloc<float>(&scratch);
    const auto gates_of = [&](int64_t direction) {
      return all_gates + direction * (rows + pass.batch) * width;
    };
    std::array<const float*, 4> biases;
    for (int64_t i = 0; i < 2 * pass.directions; ++i) {
      biases[i] = pass.weights[matrices_.size() + 2 * first_cell + i].data<float>();
    }

    constexpr int64_t kBlock = 2 * simd::kRowStep;
    const int64_t blocks = simd::CeilDiv(rows, kBlock);
    const auto project = [&](int64_t task) {
      const int64_t direction = task / blocks, row = task % blocks * kBlock;
      const PackedMatrix& matrix = matrices_[2 * (first_cell + direction)];
      matrix.Multiply(input + row * matrix.depth(), std::min(kBlock, rows - row),
                      {.bias = biases[2 * direction]}, gates_of(direction) + row * width);
    };
    ctx.Launch(pass.directions * blocks, project, kBlock * matrices_[2 * first_cell].cost());
    const auto recur = [&](int64_t direction) {
      Recur(pass, first_cell + direction, biases[2 * direction + 1], gates_of(direction), output);
    };
    ctx.Launch(pass.directions, recur, static_cast<double>(rows) * matrices_.back().cost());
  }

  void Recur(const Pass& pass, int64_t cell, const float* bias, float* gates, float* output) const {
    const PackedMatrix& matrix = matrices_[2 * cell + 1];
    const int64_t size = matrix.depth(), width = matrix.columns();
    const int64_t direction = cell % pass.directions, first_state = cell * pass.batch * size;
    float* const step_gates = gates + pass.steps * pass.batch * width;
    for (int64_t turn = 0; turn < pass.steps; ++turn) {
      const int64_t step = direction == 0 ? turn : pass.steps - 1 - turn;
      const float* from_input = gates + step * pass.batch * width;
      matrix.Multiply(pass.hidden + first_state, pass.batch,
                      {.bias = bias, .residual = pass.is_gru ? nullptr : from_input}, step_gates);
      for (int64_t b = 0; b < pass.batch; ++b) {
        float* const hidden = pass.hidden + first_state + b * size;
        float* const out = output + ((step * pass.batch + b) * pass.directions + direction) * size;
        if (!pass.lengths.empty() && step >= pass.lengths[b]) {
          std::fill_n(out, size, 0.0f);
          continue;
        }
        if (pass.is_lstm) {
          simd::LstmStep(step_gates + b * width, size, pass.cell + first_state + b * size, hidden);
        } else if (pass.is_gru) {
          GruStep(from_input + b * width, step_gates + b * width, size, hidden);
        } else {
          Activate(pass.activation, step_gates + b * width, size, hidden);
        }
        std::copy_n(hidden, size, out);
      }
    }
  }

  std::vector<PackedMatrix> matrices_;  // for the input and for the hidden state, of each cell
};

}  // namespace

REGISTER_OP_CPU_KERNEL(rnn, LayerKernel<Rnn>);

}  // namespace scull::recurrent
