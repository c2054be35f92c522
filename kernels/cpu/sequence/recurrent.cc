// `gru`, `lstm` and `gru_unit`. An earlier op has already put the input's share of each gate in
// Input, so all that is left goes row by row; sequences run side by side.

#include "kernels/cpu/sequence/recurrent.h"

#include <algorithm>

#include "ops/sequence/sequence.h"

namespace scull::recurrent {
namespace {

// `gru_unit` gives the position in this table, and the others the name.
constexpr std::pair<std::string_view, simd::Activation> kActivations[] = {
    {"identity", {}}, {"sigmoid", kSigmoid}, {"tanh", kTanh}, {"relu", kRelu}};

simd::Activation ActivationIn(const ExecutionContext& c, const char* attr) {
  const Attribute& value = c.GetAttr(attr);
  if (value.strings().empty()) return kActivations[value.As<int>()].second;
  const auto is_named = [&](const auto& entry) { return entry.first == value.strings()[0]; };
  return std::ranges::find_if(kActivations, is_named)->second;
}

const float* OptionalData(const ExecutionContext& c, const char* slot) {
  return c.HasInput(slot) ? c.InputTensor(slot).data<float>() : nullptr;
}

// One row for each sequence: the slot's tensor, or zeros.
DenseTensor InitialState(const ExecutionContext& c, const char* slot, int64_t size) {
  if (c.HasInput(slot)) return c.InputTensor(slot);
  DenseTensor zeros(DataType::kFloat32, {Sequences(c.InputTensor("Input"), "Input").count(), size});
  std::fill_n(c.device_context().Alloc<float>(&zeros), zeros.numel(), 0.0f);
  return zeros;
}

struct Step {
  int64_t sequence;
  int64_t row;
  int64_t previous;  // row, or -1 at the first step
  float* scratch;

  const float* Before(const float* initial, const float* states, int64_t size) const {
    return previous < 0 ? initial + sequence * size : states + previous * size;
  }
};

void ForEachStep(const ExecutionContext& c, int64_t scratch_size, FunctionRef<void(Step)> body) {
  const auto& ctx = c.device_context<CPUContext>();
  const Sequences sequences(c.InputTensor("Input"), "Input");
  const bool is_reverse = c.Attr<bool>("is_reverse");
  DenseTensor scratch(DataType::kFloat32, {ctx.threads(), scratch_size});
  float* const rows = ctx.Alloc<float>(&scratch);
  const auto cost = static_cast<double>(c.InputTensor("Weight").numel());
  ctx.ParallelFor(sequences.count(), cost, [&](int64_t begin, int64_t end, int worker) {
    for (int64_t i = begin; i < end; ++i) {
      for (int64_t turn = 0, previous = -1; turn < sequences.length(i); ++turn) {
        const int64_t row = is_reverse ? sequences.end(i) - 1 - turn : sequences.begin(i) + turn;
        body({i, row, std::exchange(previous, row), rows + worker * scratch_size});
      }
    }
  });
}

// Weight is two matrices, one after the other: for the update and reset gates, and for the
// candidate.
class GruWeights {
 public:
  static constexpr const char* kWeights = "Weight";

  explicit GruWeights(const ExecutionContext& c)
      : size_(c.GetInputDim(kWeights)[0]),
        gates_(c.device_context(), {OptionalData(c, kWeights), size_, 2 * size_, 2 * size_}),
        candidate_(c.device_context(),
                   {OptionalData(c, kWeights) + 2 * size_ * size_, size_, size_, size_}) {}

 protected:
  struct Settings {
    explicit Settings(const ExecutionContext& c)
        : gate{.bias = OptionalData(c, "Bias"), .activation = ActivationIn(c, "gate_activation")},
          activation(ActivationIn(c, "activation")),
          origin_mode(c.Attr<bool>("origin_mode")) {}

    simd::Epilogue gate;
    simd::Activation activation;
    bool origin_mode;
  };

  void Advance(const Settings& settings, const float* input, const float* previous, float* gates,
               float* reset_previous, float* hidden) const {
    simd::Epilogue epilogue = settings.gate;
    epilogue.residual = input;
    gates_.Multiply(previous, 1, epilogue, gates);
    for (int64_t i = 0; i < size_; ++i) reset_previous[i] = gates[size_ + i] * previous[i];
    float* const candidate = gates + 2 * size_;
    epilogue.activation = settings.activation;
    candidate_.Multiply(reset_previous, 1, epilogue.At(2 * size_, 2 * size_), candidate);
    for (int64_t i = 0; i < size_; ++i) {
      const float kept = settings.origin_mode ? gates[i] : 1 - gates[i];
      hidden[i] = kept * (previous[i] - candidate[i]) + candidate[i];
    }
  }

  int64_t size_;

 private:
  PackedMatrix gates_;
  PackedMatrix candidate_;
};

struct Gru : GruWeights {
  using GruWeights::GruWeights;

  void Run(const ExecutionContext& c) const {
    const Settings settings(c);
    const DenseTensor h0 = InitialState(c, "H0", size_);
    const float* first = h0.data<float>();
    const float* input = c.InputTensor("Input").data<float>();
    float* hidden = c.device_context().Alloc<float>(c.Output<DenseTensor>("Hidden"));
    ForEachStep(c, 4 * size_, [&](Step step) {
      Advance(settings, input + step.row * 3 * size_, step.Before(first, hidden, size_),
              step.scratch, step.scratch + 3 * size_, hidden + step.row * size_);
    });
  }
};

float* AllocOutput(const ExecutionContext& c, const char* slot) {
  return c.device_context().Alloc<float>(&c.Outputs(slot)[0]);
}

struct GruUnit : GruWeights {
  using GruWeights::GruWeights;

  void Run(const ExecutionContext& c) const {
    const Settings settings(c);
    const float* input = c.InputTensor("Input").data<float>();
    const float* previous = c.InputTensor("HiddenPrev").data<float>();
    float* gates = AllocOutput(c, "Gate");
    float* reset_previous = AllocOutput(c, "ResetHiddenPrev");
    float* hidden = AllocOutput(c, "Hidden");
    for (int64_t at = 0; at < c.InputTensor("HiddenPrev").numel(); at += size_) {
      Advance(settings, input + 3 * at, previous + at, gates + 3 * at, reset_previous + at,
              hidden + at);
    }
  }
};

class Lstm {
 public:
  static constexpr const char* kWeights = "Weight";

  explicit Lstm(const ExecutionContext& c)
      : size_(c.GetInputDim(kWeights)[0]),
        weights_(c.device_context(), {OptionalData(c, kWeights), size_, 4 * size_, 4 * size_}) {}

  void Run(const ExecutionContext& c) const {
    const simd::Activation gate_activation = ActivationIn(c, "gate_activation");
    const simd::Activation cell_activation = ActivationIn(c, "cell_activation");
    const simd::Activation candidate_activation = ActivationIn(c, "candidate_activation");
    const bool use_peepholes = c.Attr<bool>("use_peepholes");
    const DenseTensor h0 = InitialState(c, "H0", size_), c0 = InitialState(c, "C0", size_);
    const float* first_hidden = h0.data<float>();
    const float* first_cell = c0.data<float>();
    const float* input = c.InputTensor("Input").data<float>();
    const float* bias = c.InputTensor("Bias").data<float>();
    float* hiddens = AllocOutput(c, "Hidden");
    float* cells = AllocOutput(c, "Cell");

    enum { kCandidate, kInput, kForget, kOutput };
    ForEachStep(c, 4 * size_, [&](Step step) {
      const auto open = [&](int which, const float* cell) {
        float* const gate = step.scratch + which * size_;
        const float* peephole = bias + (3 + which) * size_ * use_peepholes;
        for (int64_t i = 0; use_peepholes && i < size_; ++i) gate[i] += peephole[i] * cell[i];
        Activate(gate_activation, gate, size_, gate);
        return gate;
      };
      const float* previous = step.Before(first_cell, cells, size_);
      float* const cell = cells + step.row * size_;
      float* const hidden = hiddens + step.row * size_;
      weights_.Multiply(step.Before(first_hidden, hiddens, size_), 1,
                        {.bias = bias, .residual = input + step.row * 4 * size_}, step.scratch);
      Activate(candidate_activation, step.scratch, size_, cell);
      const float* admit = open(kInput, previous);
      const float* keep = open(kForget, previous);
      for (int64_t i = 0; i < size_; ++i) cell[i] = admit[i] * cell[i] + keep[i] * previous[i];
      const float* emit = open(kOutput, cell);
      Activate(cell_activation, cell, size_, hidden);
      for (int64_t i = 0; i < size_; ++i) hidden[i] *= emit[i];
    });
  }

 private:
  int64_t size_;
  PackedMatrix weights_;
};

}  // namespace

REGISTER_OP_CPU_KERNEL(gru, LayerKernel<Gru>);
REGISTER_OP_CPU_KERNEL(gru_unit, LayerKernel<GruUnit>);
REGISTER_OP_CPU_KERNEL(lstm, LayerKernel<Lstm>);

}  // namespace scull::recurrent
