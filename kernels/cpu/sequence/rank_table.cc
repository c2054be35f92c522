#include "ops/sequence/rank_table.h"

#include <algorithm>
#include <numeric>

#include "framework/core/cpu_context.h"
#include "framework/registry/kernel_function.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

template <typename T, typename Context>
void RankSequences(const Context& ctx, const DenseTensor& x, int level, DenseTensor* out) {
  const Sequences sequences(x.lod()[level]);
  std::vector<int64_t> order(sequences.count());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t i) { return std::pair(-sequences.length(i), i); });
  int64_t* rows = ctx.template Alloc<int64_t>(out);
  for (const int64_t index : order) {
    *rows++ = index;
    *rows++ = sequences.length(index);
  }
}

template <typename T, typename Context>
void LongestSequence(const Context& ctx, const DenseTensor& table, DenseTensor* out) {
  *ctx.template Alloc<int64_t>(out) = RankTable(table).longest();
}

}  // namespace

SCULL_REGISTER_KERNEL(lod_rank_table, CPU, ALL_LAYOUT, RankSequences, AnyType);
SCULL_REGISTER_KERNEL(max_sequence_len, CPU, ALL_LAYOUT, LongestSequence, AnyType);

}  // namespace scull
