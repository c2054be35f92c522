// Ops that turn the scores or guesses of a sequence model into labels.

#include "framework/registry/op_builder.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

void CrfRule(InferShapeContext& c) {
  const DenseTensor& emission = c.InputTensor("Emission");
  const bool is_padded = c.HasInput("Length");
  SCULL_ENFORCE_EQ(emission.rank(), is_padded ? 3 : 2, "rank of Emission");
  if (!is_padded) Sequences(emission, "Emission");
  const int64_t tags = emission.dims().at(-1);
  SCULL_ENFORCE_GE(tags, 1, "number of tags");
  SCULL_ENFORCE_EQ(c.GetInputDim("Transition"), DDim({tags + 2, tags}), "shape of Transition");
  const DDim path = {emission.dims()[0], is_padded ? emission.dims()[1] : 1};
  if (c.HasInput("Label")) {
    SCULL_ENFORCE_EQ(c.InputTensor("Label").numel(), path.Product(), "elements in Label");
  }
  c.SetOutputDim("ViterbiPath", path, DataType::kInt64);
}

void ViterbiRule(InferShapeContext& c) {
  const DDim& input = c.GetInputDim("Input");
  SCULL_ENFORCE_EQ(input.size(), 3, "rank of Input");
  SCULL_ENFORCE_GE(input[1], 1, "number of steps");
  SCULL_ENFORCE_GE(input[2], c.Attr<bool>("include_bos_eos_tag") ? 2 : 1, "number of tags");
  SCULL_ENFORCE_EQ(c.GetInputDim("Transition"), DDim({input[2], input[2]}), "shape of Transition");
  c.SetOutputDim("Scores", {input[0]});
  c.SetOutputDim("Path", {input[0], -1}, DataType::kInt64);
}

void CtcAlignRule(InferShapeContext& c) {
  const DenseTensor& input = c.InputTensor("Input");
  if (input.lod().empty()) {
    SCULL_ENFORCE(c.HasInput("InputLength"), "Input has no LoD, so InputLength is needed");
    SCULL_ENFORCE_EQ(input.rank(), 2, "rank of Input");
    c.SetOutputDim("Output", input.dims());
    c.SetOutputDim("OutputLength", {input.dims()[0], 1});
  } else {
    SCULL_ENFORCE_EQ(RowSize(input), 1, "elements in a row of Input");
    c.SetOutputDim("Output", {-1, 1});
    c.SetOutputDim("OutputLength", {Sequences(input, "Input").count(), 1});
  }
  c.SetOutputLoD("Output", {});
}

void GatherTreeRule(InferShapeContext& c) {
  const DDim& ids = c.GetInputDim("Ids");
  SCULL_ENFORCE_EQ(ids.size(), 3, "rank of Ids");
  SCULL_ENFORCE_EQ(c.GetInputDim("Parents"), ids, "shape of Parents");
  c.SetOutputDim("Out", ids);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(crf_decoding,
              "The best tags under a linear-chain CRF or, given Label, whether each equals it. "
              "The first two rows of Transition score the first and the last tag.")
    .Input("Emission")
    .Input("Transition")
    .Input("Label").Optional()
    .Input("Length").Optional()
    .Output("ViterbiPath").OfType(DataType::kInt64)
    .Shape(CrfRule)
    .Pir();

SCULL_PURE_OP(viterbi_decode, "The best tags of each padded sequence, and their score.")
    .Input("Input")
    .Input("Transition")
    .Input("Length")
    .Attr<bool>("include_bos_eos_tag", true)
    .Output("Scores")
    .Output("Path").OfType(DataType::kInt64)
    .Shape(ViterbiRule)
    .Pir();

SCULL_PURE_OP(ctc_align, "Merges repeated tokens, then drops blanks.")
    .Input("Input")
    .Input("InputLength").Optional()
    .Attr<int>("blank", 0)
    .Attr<bool>("merge_repeated", true)
    .Attr<int>("padding_value", 0)
    .Output("Output")
    .Output("OutputLength").Optional()
    .Shape(CtcAlignRule)
    .Pir();

SCULL_PURE_OP(gather_tree, "Follows Parents back from the last step of a beam search.")
    .Input("Ids")
    .Input("Parents")
    .Output("Out")
    .Shape(GatherTreeRule)
    .Pir();
// clang-format on

}  // namespace scull
