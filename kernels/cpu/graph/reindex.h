#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "framework/core/cpu_context.h"

namespace scull {

// Part of a graph, whose nodes are numbered from 0.
struct Subgraph {
  // `counts` says how many of `neighbors` belong to each of `centers`, and then again for each
  // further kind of edge. The centers get the first numbers.
  Subgraph(std::span<const int64_t> centers, std::span<const int64_t> neighbors,
           std::span<const int64_t> counts);

  std::vector<int64_t> nodes;                    // what each is called in the whole graph
  std::unordered_map<int64_t, int64_t> numbers;  // the reverse
  std::vector<int64_t> sources, targets;         // of each edge
};

// Makes `out`, whose rule gave it int32 or int64, a vector or a column of these values.
void StoreIntegers(const CPUContext& ctx, std::span<const int64_t> values, DenseTensor* out);

}  // namespace scull
