// Paddle 1's DynamicRNN is a loop over the steps of a batch of sequences. These ops cut the batch
// into steps, each with the sequences that are still running, and put it together again.

#include "ops/sequence/rank_table.h"

#include "framework/registry/op_builder.h"
#include "ops/sequence/lod.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

void RankTableRule(InferShapeContext& c) {
  const DenseTensor& x = c.InputTensor("X");
  const int level = c.Attr<int>("level");
  Sequences(x, "X");
  SCULL_ENFORCE_LT(level, x.lod().size(), "level");
  c.SetOutputDim("Out", {CountParts(x, level), 2}, DataType::kInt64);
  c.SetOutputLoD("Out", LoD(x.lod().begin(), x.lod().begin() + level));
}

void SomeRowsOfX(InferShapeContext& c) { c.SetOutputDim("Out", WithRows(c.GetInputDim("X"), -1)); }

void LongestRule(InferShapeContext& c) {
  c.SetOutputDim("Out", {1}, DataType::kInt64);
  c.SetOutputLoD("Out", {});
}

}  // namespace

RankTable::RankTable(const DenseTensor& tensor) : tensor_(tensor), rows_(tensor.data<int64_t>()) {
  bool is_table = tensor.rank() == 2 && tensor.dims()[1] == 2;
  for (int64_t rank = 0; is_table && rank < count(); ++rank) {
    is_table = index(rank) >= 0 && index(rank) < count() && length(rank) >= 0 &&
               (rank == 0 || length(rank) <= length(rank - 1));
  }
  SCULL_ENFORCE(is_table, "RankTable is not a result of lod_rank_table");
}

int64_t RankTable::CountRunningAt(int64_t step) const {
  int64_t running = 0;
  while (running < count() && length(running) > step) ++running;
  return running;
}

// clang-format off
SCULL_PURE_OP(lod_rank_table, "The index and length of each sequence at `level`, longest first.")
    .Input("X").ShapeOnly()
    .Attr<int>("level", 0).AtLeast(0)
    .Output("Out").OfType(DataType::kInt64).OfRank(2)
    .Shape(RankTableRule)
    .RunsOnHost();

SCULL_PURE_OP(max_sequence_len, "The length of the longest sequence, as int64[1].")
    .Input("RankTable").OnHost()
    .Output("Out").OfType(DataType::kInt64).OfRank(1)
    .Shape(LongestRule)
    .RunsOnHost();

SCULL_PURE_OP(reorder_lod_tensor_by_rank, "The sequences, or rows, of X in the table's order.")
    .Input("X")
    .Input("RankTable").OnHost()
    .Output("Out").RankOf("X")
    .Shape(SomeRowsOfX);

SCULL_PURE_OP(shrink_rnn_memory, "The first sequences, or rows, of X: as many as run at step I.")
    .Input("X")
    .Input("RankTable").OnHost()
    .Attr<int64_t>("I").AtLeast(0)
    .Output("Out").RankOf("X")
    .Shape(SomeRowsOfX);

SCULL_OP(lod_tensor_to_array, "Entry t of Out has step t of each sequence, in the table's order.")
    .Input("X")
    .Input("RankTable").OnHost()
    .Output("Out").AsVariable().TypeOf("X");

SCULL_OP(array_to_lod_tensor, "Undoes lod_tensor_to_array.")
    .Input("X").AsVariable()
    .Input("RankTable").OnHost()
    .Output("Out").AsVariable().TypeOf("X");
// clang-format on

}  // namespace scull
