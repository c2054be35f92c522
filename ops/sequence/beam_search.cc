// Paddle 1's beam search. A step's words have two levels of LoD: the first groups the previous
// step's hypotheses by source sentence, and the second gives the words that continue each of them.

#include "framework/registry/op_builder.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

void BeamSearchRule(InferShapeContext& c) {
  const DenseTensor& scores = c.InputTensor("scores");
  Sequences(scores, "scores");
  SCULL_ENFORCE_LT(c.Attr<int>("level"), scores.lod().size(), "level");
  for (const char* slot : {"pre_ids", "pre_scores"}) {
    SCULL_ENFORCE_EQ(c.InputTensor(slot).numel(), scores.dims()[0], "elements in ", slot);
  }
  if (c.HasInput("ids")) {
    SCULL_ENFORCE_EQ(c.InputTensor("ids").numel(), scores.numel(), "elements in ids");
  }
  c.SetOutputDim("selected_ids", {-1, 1}, DataType::kInt64);
  c.SetOutputDim("selected_scores", {-1, 1});
  c.SetOutputDim("parent_idx", {-1}, DataType::kInt32);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(beam_search,
              "One step of a search: the `beam_size` best continuations for each source. A source "
              "whose hypotheses had all reached `end_id` gets none.")
    .Input("pre_ids")
    .Input("pre_scores")
    .Input("ids").Optional()
    .Input("scores")
    .Attr<int>("level").AtLeast(0)
    .Attr<int>("beam_size").AtLeast(1)
    .Attr<int>("end_id")
    .Attr<bool>("is_accumulated", true)
    .Output("selected_ids").OfType(DataType::kInt64).OfRank(2)
    .Output("selected_scores").OfRank(2)
    .Output("parent_idx").Optional().OfType(DataType::kInt32).OfRank(1)
    .KernelTypeFrom("scores")
    .Shape(BeamSearchRule)
    .Pir();

SCULL_OP(beam_search_decode,
         "The sentences of each source, best first, from arrays of what beam_search selected.")
    .Input("Ids").AsVariable()
    .Input("Scores").AsVariable()
    .Attr<int>("beam_size").AtLeast(1)
    .Attr<int>("end_id")
    .Output("SentenceIds").AsVariable().OfType(DataType::kInt64).OfRank(1)
    .Output("SentenceScores").AsVariable().OfType(DataType::kFloat32).OfRank(1)
    .RunsOnHost()
    .Pir();
// clang-format on

}  // namespace scull
