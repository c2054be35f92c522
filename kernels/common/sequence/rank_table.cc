#include "ops/sequence/rank_table.h"

#include "kernels/common/part_joiner.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

DenseTensor ViewOfRows(const DenseTensor& tensor, RowRange rows, LoD lod) {
  DDim dims = tensor.dims();
  dims[0] = rows.count;
  DenseTensor view(tensor.dtype(), dims);
  view.ShareBufferWith(tensor, rows.first * RowSize(tensor));
  view.set_lod(std::move(lod));
  return view;
}

template <typename T, typename Context>
void ReorderByRank(const Context& ctx, const DenseTensor& x, const DenseTensor& rank_table,
                   DenseTensor* out) {
  const RankTable table(rank_table);
  const size_t level = LevelWithParts(x, table.count(), "X, for this RankTable,");
  PartJoiner joiner;
  for (int64_t rank = 0; rank < table.count(); ++rank) joiner.Add(x, level, table.index(rank));
  *out = joiner.Join(ctx, x);
}

template <typename T, typename Context>
void ShrinkMemory(const Context&, const DenseTensor& x, const DenseTensor& rank_table, int64_t step,
                  DenseTensor* out) {
  const int64_t running = RankTable(rank_table).CountRunningAt(step);
  const size_t level = CountParts(x, 0) >= running ? 0 : x.lod().size();
  SCULL_ENFORCE_GE(CountParts(x, level), running, "rows of X");
  LoD lod;
  const RowRange rows = AppendParts(x.lod(), level, 0, running, lod);
  *out = ViewOfRows(x, rows, std::move(lod));
}

// The steps are views of one buffer, so a long sequence takes one slot of the arena.
template <typename T, typename Context>
void CutIntoSteps(const Context& ctx, const DenseTensor& x, const DenseTensor& rank_table,
                  Variable* out) {
  const RankTable table(rank_table);
  const size_t level = table.outer_levels().size();
  SCULL_ENFORCE_GT(x.lod().size(), level, "levels in the LoD of X");
  const Sequences sequences(x.lod()[level]);
  SCULL_ENFORCE_EQ(sequences.count(), table.count(), "sequences in X");
  for (int64_t rank = 0; rank < table.count(); ++rank) {
    SCULL_ENFORCE_GE(sequences.length(table.index(rank)), table.length(rank), "length of sequence ",
                     table.index(rank));
  }

  PartJoiner joiner;
  for (int64_t step = 0; step < table.longest(); ++step) {
    for (int64_t rank = 0; rank < table.count() && step < table.length(rank); ++rank) {
      joiner.Add(x, level + 1, sequences.begin(table.index(rank)) + step);
    }
  }
  const DenseTensor by_step = joiner.Join(ctx, x);

  TensorArray steps;
  for (int64_t step = 0, first = 0; step < table.longest(); ++step) {
    const int64_t end = first + table.CountRunningAt(step);
    LoD lod;
    const RowRange rows = AppendParts(by_step.lod(), 0, std::exchange(first, end), end, lod);
    steps.push_back(ViewOfRows(by_step, rows, std::move(lod)));
  }
  *out->GetMutable<TensorArray>() = std::move(steps);
}

template <typename T, typename Context>
void JoinSteps(const Context& ctx, const Variable& x, const DenseTensor& rank_table,
               Variable* out) {
  const RankTable table(rank_table);
  SCULL_ENFORCE(x.IsInitialized() && !x.Get<TensorArray>().empty(), "the array is empty");
  const auto& steps = x.Get<TensorArray>();
  SCULL_ENFORCE_EQ(std::ssize(steps), table.longest(), "entries in the array");
  std::vector<size_t> levels;
  for (const DenseTensor& step : steps) {
    SCULL_ENFORCE(step.initialized(), "entry ", levels.size(), " was never written");
    CheckLoD(step);
    levels.push_back(LevelWithParts(step, table.CountRunningAt(std::ssize(levels)), "an entry"));
  }

  std::vector<int64_t> ranks(table.count());
  for (int64_t rank = 0; rank < table.count(); ++rank) ranks[table.index(rank)] = rank;
  PartJoiner joiner;
  LoD outer = table.outer_levels();
  std::vector<size_t>& offsets = outer.emplace_back(1);
  for (const int64_t rank : ranks) {
    offsets.push_back(offsets.back() + table.length(rank));
    for (int64_t t = 0; t < table.length(rank); ++t) joiner.Add(steps[t], levels[t], rank);
  }
  DenseTensor joined = joiner.Join(ctx, steps.front(), std::move(outer));
  *out->GetMutable<DenseTensor>() = std::move(joined);
}

}  // namespace

SCULL_COMMON_KERNEL(reorder_lod_tensor_by_rank, ReorderByRank, AnyType);
SCULL_COMMON_KERNEL(shrink_rnn_memory, ShrinkMemory, AnyType);
SCULL_COMMON_KERNEL(lod_tensor_to_array, CutIntoSteps, AnyType);
SCULL_COMMON_KERNEL(array_to_lod_tensor, JoinSteps, AnyType);

}  // namespace scull
