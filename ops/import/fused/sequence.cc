// What Paddle's CPU passes make of Paddle 1's layers on LoD sequences.

#include "ops/import/fused/expansion.h"

namespace scull {
namespace {

AttributeMap SameAttrs(const Expansion& e, std::initializer_list<const char*> names) {
  AttributeMap attrs;
  for (const char* name : names) attrs[name] = e.op().GetAttr(name);
  return attrs;
}

Operand GruLayer(Expansion& e, size_t index, bool is_reverse, const Operand& x) {
  AttributeMap attrs = SameAttrs(e, {"activation", "gate_activation", "origin_mode"});
  attrs["is_reverse"] = is_reverse;
  return e.Apply("gru",
                 {{"Input", e.Binary("mul", x, e.In("WeightX", index))},
                  {"H0", e.In("H0")},
                  {"Weight", e.In("WeightH", index)},
                  {"Bias", e.In("Bias", index)}},
                 std::move(attrs), "Hidden");
}

void ExpandFusionGru(Expansion& e) {
  e.Out("Hidden", GruLayer(e, 0, e.Attr<bool>("is_reverse"), e.In("X")));
}

void ExpandMultiGru(Expansion& e) {
  Operand x = e.In("X");
  for (size_t layer = 0; layer < static_cast<size_t>(e.Attr<int>("layers")); ++layer) {
    x = e.Concat({GruLayer(e, 2 * layer, false, x), GruLayer(e, 2 * layer + 1, true, x)}, 1);
  }
  e.Out("Hidden", x);
}

void ExpandFusionLstm(Expansion& e) {
  OpDesc lstm{
      "lstm",
      {{"Input", {e.Binary("mul", e.In("X"), e.In("WeightX"))}}, {"Weight", {e.In("WeightH")}}},
      {},
      SameAttrs(e, {"gate_activation", "cell_activation", "candidate_activation", "use_peepholes",
                    "is_reverse"})};
  for (const char* slot : {"H0", "C0", "Bias"}) lstm.inputs[slot] = e.AllIn(slot);
  const std::vector<Operand> states = e.ApplyForMany(std::move(lstm), {"Hidden", "Cell"});
  e.Out("Hidden", states[0]);
  e.Out("Cell", states[1]);
}

void ExpandSequenceConv(Expansion& e) {
  const Operand product = e.Apply("sequence_conv", {{"X", e.In("X")}, {"Filter", e.In("Filter")}},
                                  SameAttrs(e, {"contextLength", "contextStart", "contextStride"}));
  e.Out("Out", e.Unary("relu", e.Add(product, e.Reshape(e.In("Bias"), {-1}))));
}

void ExpandPoolConcat(Expansion& e) {
  std::vector<Operand> parts = e.AllIn("X");
  for (Operand& part : parts) {
    part = e.Unary("sequence_pool", part, "pooltype", e.op().GetAttr("pooltype"));
  }
  // Paddle makes each row a sequence of its own.
  const Operand joined = e.Concat(std::move(parts), e.Attr<int>("axis"));
  const Operand offsets = e.Range(e.Add(e.SizeOf(joined, 0), e.AsTensor(1)));
  e.Out("Out", e.Binary("lod_reset", joined, offsets));
}

// The first of X holds the sequences, and each of the others a row for each sequence.
void ExpandExpandConcatFc(Expansion& e) {
  std::vector<Operand> parts = e.AllIn("X");
  for (size_t i = 1; i < parts.size(); ++i) {
    parts[i] = e.Binary("sequence_expand_as", parts[i], parts[0]);
  }
  const Operand product = e.Apply(
      "fc", {{"Input", e.Concat(parts, 1)}, {"W", e.In("FCWeight")}, {"Bias", e.In("FCBias")}});
  e.Out("Out", e.Activate(product, e.Attr<std::string_view>("fc_activation")));
}

// clang-format off
void GruGates(OpBuilder& op) {
  op.Attr<std::string>("activation", "tanh")
      .Attr<std::string>("gate_activation", "sigmoid")
      .Attr<bool>("origin_mode", false)
      .Output("Hidden");
}

}  // namespace

SCULL_LOWERED_OP(fusion_gru, ExpandFusionGru, "gru of X times WeightX.")
    .Input("X")
    .Input("H0").Optional()
    .Input("WeightX")
    .Input("WeightH")
    .Input("Bias").Optional()
    .Attr<bool>("is_reverse", false)
    .With(GruGates)
    .Pir({.results = "_, _, _, _, Hidden"});

SCULL_LOWERED_OP(multi_gru, ExpandMultiGru, "Layers of fusion_gru, each in both directions.")
    .Input("X")
    .Input("WeightX").List()
    .Input("WeightH").List()
    .Input("Bias").List().Optional()
    .Attr<int>("layers", 1).GreaterThan(0)
    .With(GruGates)
    .Pir();

SCULL_LOWERED_OP(fusion_lstm, ExpandFusionLstm, "lstm of X times WeightX.")
    .Input("X")
    .Input("WeightX")
    .Input("WeightH")
    .Input("Bias")
    .Input("H0").Optional()
    .Input("C0").Optional()
    .Attr<std::string>("gate_activation", "sigmoid")
    .Attr<std::string>("cell_activation", "tanh")
    .Attr<std::string>("candidate_activation", "tanh")
    .Attr<bool>("use_peepholes", true)
    .Attr<bool>("is_reverse", false)
    .Output("Hidden")
    .Output("Cell").Optional()
    .Pir();

SCULL_LOWERED_OP(fusion_seqconv_eltadd_relu, ExpandSequenceConv, "relu(sequence_conv(X) + Bias).")
    .Input("X")
    .Input("Filter")
    .Input("Bias")
    .Attr<int>("contextLength")
    .Attr<int>("contextStart", 0)
    .Attr<int>("contextStride", 1)
    .Output("Out")
    .Pir({.renamed = "context_length=contextLength, context_start=contextStart, "
                     "context_stride=contextStride"});

SCULL_LOWERED_OP(fusion_seqpool_concat, ExpandPoolConcat, "sequence_pool of each of X, joined.")
    .Input("X").List()
    .Attr<std::string>("pooltype", "SUM")
    .Attr<int>("axis", 1)
    .Output("Out")
    .Pir();

SCULL_LOWERED_OP(fusion_seqexpand_concat_fc, ExpandExpandConcatFc,
                 "fc of each step of the first of X, joined with its sequence's row of the others.")
    .Input("X").List()
    .Input("FCWeight")
    .Input("FCBias").Optional()
    .Attr<std::string>("fc_activation", "identity")
    .Output("Out")
    .Pir();
// clang-format on

}  // namespace scull
