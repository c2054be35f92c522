// Ops that score a sequence against a reference, over all ways of aligning the two. The sequences
// are padded if their lengths are given, and otherwise cut by a LoD.

#include "framework/registry/op_builder.h"
#include "ops/sequence/sequence.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

// The number of sequences of tokens in an input.
int64_t CountTokenLists(const ExecutionContext& c, const char* slot, const char* lengths) {
  const DenseTensor& tokens = IndexInput(c, slot);
  if (c.HasInput(lengths)) {
    SCULL_ENFORCE_EQ(tokens.rank(), 2, "rank of ", slot);
    return tokens.dims()[0];
  }
  const int64_t count = Sequences(tokens, slot).count();
  SCULL_ENFORCE_EQ(RowSize(tokens), 1, "elements in a row of ", slot);
  return count;
}

void CtcLossRule(InferShapeContext& c) {
  const DenseTensor& logits = c.InputTensor("Logits");
  const bool is_padded = c.HasInput("LogitsLength");
  SCULL_ENFORCE_EQ(logits.rank(), is_padded ? 3 : 2, "rank of Logits");
  const int64_t count = is_padded ? logits.dims()[1] : Sequences(logits, "Logits").count();
  SCULL_ENFORCE_EQ(CountTokenLists(c, "Label", "LabelLength"), count, "sequences in Label");
  SCULL_ENFORCE_LT(c.Attr<int>("blank"), logits.dims().at(-1), "blank");
  c.SetOutputDim("Loss", {count, 1});
  c.SetOutputLoD("Loss", {});
}

void TransducerLossRule(InferShapeContext& c) {
  const DDim& input = c.GetInputDim("input");
  SCULL_ENFORCE_EQ(input.size(), 4, "rank of input");
  SCULL_ENFORCE_EQ(IndexInput(c, "label").dims(), DDim({input[0], input[2] - 1}), "shape of label");
  SCULL_ENFORCE_LT(c.Attr<int>("blank"), input[3], "blank");
  c.SetOutputDim("loss", {input[0]});
}

void EditDistanceRule(InferShapeContext& c) {
  const int64_t count = CountTokenLists(c, "Hyps", "HypsLength");
  SCULL_ENFORCE_EQ(CountTokenLists(c, "Refs", "RefsLength"), count, "sequences in Refs");
  c.SetOutputDim("SequenceNum", {1}, DataType::kInt64);
  c.SetOutputDim("Out", {count, 1}, DataType::kFloat32);
  c.SetOutputLoD("Out", {});
}

}  // namespace

// clang-format off
SCULL_PURE_OP(warpctc,
              "The CTC loss of each sequence, or 0 if its labels cannot fit in its steps. "
              "Padded Logits are [steps, sequences, classes].")
    .Input("Logits")
    .Input("Label")
    .Input("LogitsLength").Optional().OnHost()
    .Input("LabelLength").Optional().OnHost()
    .Attr<int>("blank", 0).AtLeast(0)
    .Attr<bool>("norm_by_times", false).ForRule()  // it scales only the gradient
    .Output("Loss").OfRank(2)
    .ForTraining("WarpCTCGrad")
    .Shape(CtcLossRule)
    .Pir();

SCULL_PURE_OP(warprnnt,
              "The transducer loss of each sequence. As on Paddle's CPU, input holds logarithms of "
              "probabilities: [sequences, steps, labels + 1, classes].")
    .Input("input")
    .Input("label")
    .Input("input_lengths").OnHost()
    .Input("label_lengths").OnHost()
    .Attr<int>("blank", 0).AtLeast(0)
    .Attr<float>("fastemit_lambda", 0).ForRule()  // it changes only the gradient
    .Output("loss").OfRank(1)
    .ForTraining("warprnntgrad")
    .Shape(TransducerLossRule)
    .Pir();

SCULL_PURE_OP(edit_distance,
              "How many insertions, deletions and replacements turn each of Hyps into its one of "
              "Refs. If normalized, that is divided by the length of the latter.")
    .Input("Hyps")
    .Input("Refs")
    .Input("HypsLength").Optional().OnHost()
    .Input("RefsLength").Optional().OnHost()
    .Attr<bool>("normalized", false)
    .Output("SequenceNum").OfType(DataType::kInt64).OfRank(1)
    .Output("Out").OfType(DataType::kFloat32).OfRank(2)
    .Shape(EditDistanceRule)
    .Pir();
// clang-format on

}  // namespace scull
