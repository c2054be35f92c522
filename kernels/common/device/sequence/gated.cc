// `gru`, `lstm` and `gru_unit`. All sequences take each turn together, the longest first, so that
// those that have not ended are the first rows of every product.

#include <algorithm>
#include <cmath>

#include "kernels/common/gemm.h"
#include "kernels/common/nn/activation_functors.h"
#include "ops/fused/epilogue.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

class GateFunction {
 public:
  // `gru_unit` gives the position in this list, and the others the name.
  GateFunction(const ExecutionContext& c, const char* attr) {
    constexpr std::array<std::string_view, 4> kNames{"identity", "sigmoid", "tanh", "relu"};
    const Attribute& value = c.GetAttr(attr);
    kind_ = value.strings().empty()
                ? value.As<int>()
                : std::ranges::find(kNames, value.strings()[0]) - kNames.begin();
  }

  SCULL_DEVICE float operator()(float x) const {
    if (kind_ == 0) return x;
    return kind_ == 1   ? math::Sigmoid<float>()(x)
           : kind_ == 2 ? std::tanh(x)
                        : math::Relu<float>()(x);
  }

 private:
  int64_t kind_;
};

struct Track {
  int64_t sequence, first_row, length;
};

// Which row of the input a state is at. Without tracks, its own.
struct Turn {
  SCULL_DEVICE int64_t RowOf(int64_t state) const {
    return tracks ? tracks[state].first_row + distance : state;
  }
  const Track* tracks = nullptr;
  int64_t distance = 0;
};

class Schedule {
 public:
  Schedule(const PlaceContext& ctx, const DenseTensor& input, bool is_reverse)
      : ctx_(ctx), is_reverse_(is_reverse) {
    const Sequences sequences(input, "Input");
    for (int64_t i = 0; i < sequences.count(); ++i) {
      tracks_.push_back(
          {i, is_reverse ? sequences.end(i) - 1 : sequences.begin(i), sequences.length(i)});
    }
    std::ranges::stable_sort(tracks_, std::greater(), &Track::length);
    table_ = OnPlace(ctx, tracks_);
  }

  int64_t count() const { return std::ssize(tracks_); }

  // The given states, or zeros, in the order of the tracks.
  DenseTensor States(const DenseTensor* given, int64_t size) const {
    DenseTensor states(DataType::kFloat32, {count(), size});
    const float* initial = fused::DataOrNull(given);
    const Track* tracks = on_device();
    float* state = ctx_.Alloc<float>(&states);
    ctx_.Launch(states.numel(), [=] SCULL_DEVICE(int64_t i) {
      state[i] = initial ? initial[tracks[i / size].sequence * size + i % size] : 0;
    });
    return states;
  }

  // `take` also gets the number of sequences that are still going.
  void ForEachTurn(FunctionRef<void(Turn, int64_t)> take) const {
    for (int64_t turn = 0, going = count();; ++turn) {
      while (going > 0 && tracks_[going - 1].length <= turn) --going;
      if (going == 0) return;
      take({on_device(), is_reverse_ ? -turn : turn}, going);
    }
  }

 private:
  const Track* on_device() const { return static_cast<const Track*>(table_.raw_data()); }

  const PlaceContext& ctx_;
  bool is_reverse_;
  std::vector<Track> tracks_;
  DenseTensor table_;
};

void MultiplyStates(const PlaceContext& ctx, const float* states, int64_t rows, int64_t size,
                    const float* matrix, int64_t columns, float* shares) {
  BatchedGemm<float>(
      ctx,
      {1, rows, size, columns, 1, {states, size, 0, false}, {matrix, columns, 0, false}, shares});
}

struct GruSpec {
  explicit GruSpec(const ExecutionContext& c)
      : size(c.GetInputDim("Weight")[0]),
        gate(c, "gate_activation"),
        candidate(c, "activation"),
        origin_mode(c.Attr<bool>("origin_mode")) {}

  int64_t size;
  GateFunction gate, candidate;
  bool origin_mode;
};

struct GruTensors {
  const float *input, *weight, *bias, *previous;
  float *shares, *gates, *reset_previous, *next;  // a row for each state
  float* hidden;                                  // a row for each of the input's
};

// Weight is two matrices, one after the other: for the update and reset gates, and for the
// candidate.
void AdvanceGru(const PlaceContext& ctx, GruSpec gru, GruTensors t, Turn turn, int64_t states) {
  const int64_t size = gru.size;
  MultiplyStates(ctx, t.previous, states, size, t.weight, 2 * size, t.shares);
  ctx.Launch(states * 2 * size, [=] SCULL_DEVICE(int64_t i) {
    const int64_t state = i / (2 * size), column = i % (2 * size),
                  unit = state * size + column - size;
    const float sum = t.shares[i] + t.input[turn.RowOf(state) * 3 * size + column];
    const float gate = t.gates[state * 3 * size + column] =
        gru.gate(t.bias ? sum + t.bias[column] : sum);
    if (column >= size) t.reset_previous[unit] = gate * t.previous[unit];
  });
  MultiplyStates(ctx, t.reset_previous, states, size, t.weight + 2 * size * size, size, t.shares);
  ctx.Launch(states * size, [=] SCULL_DEVICE(int64_t i) {
    const int64_t state = i / size, unit = i % size, column = 2 * size + unit,
                  row = turn.RowOf(state);
    float* gates = t.gates + state * 3 * size;
    const float sum = t.shares[i] + t.input[row * 3 * size + column];
    const float candidate = gates[column] = gru.candidate(t.bias ? sum + t.bias[column] : sum);
    const float kept = gru.origin_mode ? gates[unit] : 1 - gates[unit];
    t.hidden[row * size + unit] = t.next[i] = kept * (t.previous[i] - candidate) + candidate;
  });
}

template <typename T, typename Context>
void GruOverSequences(const Context& ctx, const DenseTensor& input, const DenseTensor* h0,
                      const DenseTensor& weight, const DenseTensor* bias,
                      const ExecutionContext& op, DenseTensor* hidden) {
  const GruSpec gru(op);
  const Schedule schedule(ctx, input, op.Attr<bool>("is_reverse"));
  DenseTensor states = schedule.States(h0, gru.size), room(DataType::kFloat32, {6, states.numel()});
  T* shares = ctx.template Alloc<T>(&room);
  const GruTensors tensors{input.data<T>(),
                           weight.data<T>(),
                           fused::DataOrNull(bias),
                           states.data<T>(),
                           shares,
                           shares + 2 * states.numel(),
                           shares + 5 * states.numel(),
                           states.data<T>(),
                           ctx.template Alloc<T>(hidden)};
  schedule.ForEachTurn(
      [&](Turn turn, int64_t going) { AdvanceGru(ctx, gru, tensors, turn, going); });
}

template <typename T, typename Context>
void GruUnit(const Context& ctx, const DenseTensor& input, const DenseTensor& previous,
             const DenseTensor& weight, const DenseTensor* bias, const GruSpec& gru,
             DenseTensor* gates, DenseTensor* reset_previous, DenseTensor* hidden) {
  DenseTensor shares(DataType::kFloat32, {2, previous.numel()});
  T* next = ctx.template Alloc<T>(hidden);
  AdvanceGru(ctx, gru,
             {input.data<T>(), weight.data<T>(), fused::DataOrNull(bias), previous.data<T>(),
              ctx.template Alloc<T>(&shares), ctx.template Alloc<T>(gates),
              ctx.template Alloc<T>(reset_previous), next, next},
             {}, previous.numel() / gru.size);
}

struct AdvanceLstm {
  SCULL_DEVICE void operator()(int64_t i) const {
    enum { kCandidate, kInput, kForget, kOutput };
    const int64_t state = i / size, unit = i % size, row = turn.RowOf(state);
    const auto sum = [&](int which) {
      const int64_t column = which * size + unit;
      return shares[state * 4 * size + column] + bias[column] + input[row * 4 * size + column];
    };
    const auto open = [&](int which, float cell) {
      return gate(use_peepholes ? sum(which) + bias[(3 + which) * size + unit] * cell : sum(which));
    };
    const float before = cell_states[i];
    const float cell =
        open(kInput, before) * candidate(sum(kCandidate)) + open(kForget, before) * before;
    cells[row * size + unit] = cell_states[i] = cell;
    hiddens[row * size + unit] = hidden_states[i] = open(kOutput, cell) * squash(cell);
  }

  int64_t size;
  GateFunction gate, candidate, squash;
  bool use_peepholes;
  const float *input, *bias;
  float *shares, *hidden_states, *cell_states, *hiddens, *cells;
  Turn turn = {};
};

template <typename T, typename Context>
void LstmOverSequences(const Context& ctx, const DenseTensor& input, const DenseTensor* h0,
                       const DenseTensor* c0, const DenseTensor& weight, const DenseTensor& bias,
                       const ExecutionContext& op, DenseTensor* hidden, DenseTensor* cell) {
  const int64_t size = weight.dims()[0];
  const Schedule schedule(ctx, input, op.Attr<bool>("is_reverse"));
  DenseTensor hidden_states = schedule.States(h0, size), cell_states = schedule.States(c0, size);
  DenseTensor shares(DataType::kFloat32, {schedule.count(), 4 * size});
  AdvanceLstm advance{size,
                      {op, "gate_activation"},
                      {op, "candidate_activation"},
                      {op, "cell_activation"},
                      op.Attr<bool>("use_peepholes"),
                      input.data<T>(),
                      bias.data<T>(),
                      ctx.template Alloc<T>(&shares),
                      hidden_states.data<T>(),
                      cell_states.data<T>(),
                      ctx.template Alloc<T>(hidden),
                      ctx.template Alloc<T>(cell)};
  schedule.ForEachTurn([&](Turn turn, int64_t going) {
    MultiplyStates(ctx, advance.hidden_states, going, size, weight.data<T>(), 4 * size,
                   advance.shares);
    advance.turn = turn;
    ctx.Launch(going * size, advance);
  });
}

}  // namespace

SCULL_COMMON_KERNEL(gru, GruOverSequences, float);
SCULL_COMMON_KERNEL(gru_unit, GruUnit, float);
SCULL_COMMON_KERNEL(lstm, LstmOverSequences, float);

}  // namespace scull
