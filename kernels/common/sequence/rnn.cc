// The input's share of every gate is one large product for all steps. Each step is then one product
// for the hidden states of both directions, and one pass over their units.

#include <cmath>

#include "kernels/common/gemm.h"
#include "kernels/common/nn/activation_functors.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

enum class RnnMode { kLstm, kGru, kTanh, kRelu };

struct RnnSpec {
  explicit RnnSpec(const ExecutionContext& c)
      : steps(c.GetInputDim("Input")[0]),
        batch(c.GetInputDim("Input")[1]),
        size(c.Attr<int>("hidden_size")),
        layers(c.Attr<int>("num_layers")),
        directions(c.Attr<bool>("is_bidirec") ? 2 : 1),
        gates(c.Inputs("WeightList")[0].dims()[0]) {
    const auto name = c.Attr<std::string_view>("mode");
    mode = name == "LSTM"       ? RnnMode::kLstm
           : name == "GRU"      ? RnnMode::kGru
           : name == "RNN_RELU" ? RnnMode::kRelu
                                : RnnMode::kTanh;
  }

  int64_t steps, batch, size, layers, directions, gates;
  RnnMode mode;
};

template <typename T>
struct AdvanceUnit {
  SCULL_DEVICE void operator()(int64_t i) const {
    const int64_t size = rnn.size, unit = i % size, state = i / size;
    const int64_t direction = state / rnn.batch, sequence = state % rnn.batch;
    const int64_t step = direction == 0 ? turn : rnn.steps - 1 - turn;
    const int64_t row = step * rnn.batch + sequence;
    T& result = output[(row * rnn.directions + direction) * size + unit];
    if (lengths && step >= lengths[sequence]) {
      result = 0;
      return;
    }
    const T* inputs = from_input + (direction * rnn.steps * rnn.batch + row) * rnn.gates;
    const auto of_input = [&](int k) {
      return inputs[k * size + unit] + biases[2 * direction][k * size + unit];
    };
    const auto of_hidden = [&](int k) {
      return from_hidden[state * rnn.gates + k * size + unit] +
             biases[2 * direction + 1][k * size + unit];
    };
    const auto sum = [&](int k) { return of_input(k) + of_hidden(k); };
    const auto gate = [&](int k) { return math::Sigmoid<T>()(sum(k)); };
    if (rnn.mode == RnnMode::kLstm) {
      memory[i] = gate(1) * memory[i] + gate(0) * std::tanh(sum(2));
      hidden[i] = gate(3) * std::tanh(memory[i]);
    } else if (rnn.mode == RnnMode::kGru) {
      const T candidate = std::tanh(of_input(2) + gate(0) * of_hidden(2));
      hidden[i] = (hidden[i] - candidate) * gate(1) + candidate;
    } else {
      hidden[i] = rnn.mode == RnnMode::kRelu ? math::Relu<T>()(sum(0)) : std::tanh(sum(0));
    }
    result = hidden[i];
  }

  RnnSpec rnn;
  int64_t turn;
  const int64_t* lengths;
  std::array<const T*, 4> biases;
  const T* from_input;   // [direction][step][sequence][gate]
  const T* from_hidden;  // [direction][sequence][gate]
  T* hidden;             // [direction][sequence][unit]
  T* memory;             // likewise, of an LSTM
  T* output;
};

template <typename T>
DenseTensor RunRnnLayer(const PlaceContext& ctx, const RnnSpec& rnn, int64_t layer,
                        const DenseTensor& input, InputList weights, const int64_t* lengths,
                        OutputList states) {
  const auto [steps, batch, size, layers, directions, gates, mode] = rnn;
  const int64_t rows = steps * batch, features = input.dims()[2];
  const int64_t units = directions * batch * size;
  DenseTensor output(input.dtype(), {steps, batch, directions * size});
  DenseTensor all_steps(input.dtype(), {directions, rows, gates});
  DenseTensor one_step(input.dtype(), {directions, batch, gates});
  DenseTensor both_matrices(input.dtype(), {directions, gates, size});
  T* from_input = ctx.Alloc<T>(&all_steps);
  T* from_hidden = ctx.Alloc<T>(&one_step);
  T* matrices = ctx.Alloc<T>(&both_matrices);
  AdvanceUnit<T> advance{rnn,
                         0,
                         lengths,
                         {},
                         from_input,
                         from_hidden,
                         states[0].data<T>() + layer * units,
                         states[states.size() - 1].data<T>() + layer * units,
                         ctx.Alloc<T>(&output)};
  for (int64_t direction = 0; direction < directions; ++direction) {
    const int64_t first = 2 * (layer * directions + direction);
    BatchedGemm<T>(ctx, {1,
                         rows,
                         features,
                         gates,
                         1,
                         {input.data<T>(), features, 0, false},
                         {weights[first].data<T>(), features, 0, true},
                         from_input + direction * rows * gates});
    ctx.Copy(matrices + direction * gates * size, weights[first + 1].data<T>(),
             gates * size * sizeof(T));
    for (const int64_t i : {0, 1}) {
      advance.biases[2 * direction + i] = weights[weights.size() / 2 + first + i].data<T>();
    }
  }
  for (; advance.turn < steps; ++advance.turn) {
    BatchedGemm<T>(ctx, {directions,
                         batch,
                         size,
                         gates,
                         1,
                         {advance.hidden, size, batch * size, false},
                         {matrices, size, gates * size, true},
                         from_hidden});
    ctx.Launch(units, advance, 40);
  }
  return output;
}

template <typename T, typename Context>
void RnnByProducts(const Context& ctx, const DenseTensor& input, InputList initial,
                   InputList weights, const DenseTensor* given_lengths, const RnnSpec& rnn,
                   DenseTensor* out, OutputList states) {
  for (size_t i = 0; i < states.size(); ++i) {
    ctx.Copy(ctx.template Alloc<T>(&states[i]), initial[i].data<T>(), initial[i].bytes());
  }
  const DenseTensor table =
      OnPlace(ctx, given_lengths ? ReadLengths(*given_lengths, rnn.batch, INT64_MAX)
                                 : std::vector<int64_t>());
  const auto* lengths = given_lengths ? static_cast<const int64_t*>(table.raw_data()) : nullptr;
  DenseTensor result = input;
  for (int64_t layer = 0; layer < rnn.layers; ++layer) {
    result = RunRnnLayer<T>(ctx, rnn, layer, result, weights, lengths, states);
  }
  out->ShareBufferWith(result);
}

}  // namespace

SCULL_COMMON_KERNEL(rnn, RnnByProducts, double);
#ifdef SCULL_PLACE_HEADER  // the CPU has a tuned one
SCULL_COMMON_KERNEL(rnn, RnnByProducts, float);
#endif

}  // namespace scull
