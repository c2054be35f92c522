#include "kernels/cpu/graph/reindex.h"

#include <algorithm>

#include "framework/registry/kernel_function.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Reindex(const Context& ctx, const DenseTensor& x, const DenseTensor& neighbors,
             const DenseTensor& count, const DenseTensor* /*hash_values*/,
             const DenseTensor* /*hash_indices*/, DenseTensor* sources, DenseTensor* targets,
             DenseTensor* nodes) {
  const Subgraph subgraph(ReadIntegers(x), ReadIntegers(neighbors), ReadIntegers(count));
  StoreIntegers(ctx, subgraph.sources, sources);
  StoreIntegers(ctx, subgraph.targets, targets);
  StoreIntegers(ctx, subgraph.nodes, nodes);
}

}  // namespace

Subgraph::Subgraph(std::span<const int64_t> centers, std::span<const int64_t> neighbors,
                   std::span<const int64_t> counts)
    : nodes(centers.begin(), centers.end()) {
  for (int64_t i = 0; i < std::ssize(centers); ++i) numbers[centers[i]] = i;
  for (const int64_t neighbor : neighbors) {
    const auto [entry, is_new] = numbers.try_emplace(neighbor, std::ssize(nodes));
    if (is_new) nodes.push_back(neighbor);
    sources.push_back(entry->second);
  }
  for (size_t i = 0; i < counts.size(); ++i) {
    SCULL_ENFORCE(counts[i] >= 0 && counts[i] <= std::ssize(sources) - std::ssize(targets),
                  "Count must add up to the number of neighbors, ", sources.size());
    targets.insert(targets.end(), counts[i], numbers[centers[i % centers.size()]]);
  }
  SCULL_ENFORCE(targets.size() == sources.size(), "Count must add up to the number of neighbors, ",
                sources.size());
}

void StoreIntegers(const CPUContext& ctx, std::span<const int64_t> values, DenseTensor* out) {
  DDim dims = out->dims();
  dims[0] = std::ssize(values);
  void* target = ctx.Alloc(&out->Resize(dims));
  if (out->dtype() == DataType::kInt64) {
    std::ranges::copy(values, static_cast<int64_t*>(target));
  } else {
    std::copy(values.begin(), values.end(), static_cast<int32_t*>(target));
  }
}

SCULL_REGISTER_KERNEL(graph_reindex, CPU, ALL_LAYOUT, Reindex, int32_t, int64_t);

}  // namespace scull
