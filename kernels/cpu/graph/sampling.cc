#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>
#include <vector>

#include "framework/core/limits.h"
#include "kernels/common/pick.h"
#include "kernels/cpu/graph/reindex.h"
#include "ops/random/seed.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

struct NeighborSpec : SeedSpec {
  explicit NeighborSpec(const ExecutionContext& context)
      : SeedSpec(context),
        gives_edge_ids(context.Attr<bool>("return_eids")),
        most_edges(context.limits().max_activation_bytes / 32) {
    const Ints given = context.AttrAt(0).As<Ints>();
    sizes.assign(given.begin(), given.end());
  }

  std::vector<int64_t> sizes;  // one for each hop
  bool gives_edge_ids;
  int64_t most_edges;  // the lists are not in the arena, but a program asks for them all the same
};

// Collects the edges that reach some nodes.
class EdgeSampler {
 public:
  EdgeSampler(const DenseTensor& row, const DenseTensor& col_ptr, const float* weights,
              const NeighborSpec& spec)
      : row_(row), col_ptr_(col_ptr), weights_(weights), spec_(spec), bits_(spec.NextKey()) {}

  void Visit(int64_t node, int64_t size) {
    SCULL_ENFORCE(node >= 0 && node < col_ptr_.numel() - 1, "node ", node, " is not in [0, ",
                  col_ptr_.numel() - 1, ")");
    const IndexReader starts(col_ptr_);
    const int64_t begin = starts[node], end = starts[node + 1];
    SCULL_ENFORCE(0 <= begin && begin <= end && end <= row_.numel(), "the edges of node ", node,
                  " would be [", begin, ", ", end, ") of ", row_.numel());
    counts_.push_back(size < 0 ? end - begin : std::min(size, end - begin));
    if (std::ssize(edges_) + counts_.back() > spec_.most_edges) {
      Fail(StatusCode::kResourceExhausted, "the sampled edges exceed the limit on memory");
    }
    if (counts_.back() < end - begin) return Choose(begin, end, size);
    for (int64_t edge = begin; edge < end; ++edge) edges_.push_back(edge);
  }

  const std::vector<int64_t>& counts() const { return counts_; }  // one for each visit
  int64_t edge_count() const { return std::ssize(edges_); }

  // What a tensor with an element for each edge has at those chosen, from the `first` on.
  std::vector<int64_t> Read(const DenseTensor& tensor, int64_t first = 0) const {
    const IndexReader values(tensor);
    std::vector<int64_t> chosen;
    for (const int64_t edge : std::span(edges_).subspan(first)) chosen.push_back(values[edge]);
    return chosen;
  }

  void StoreEdgeIds(const CPUContext& ctx, const DenseTensor* ids, DenseTensor* out) const {
    StoreIntegers(ctx, spec_.gives_edge_ids ? Read(*ids) : std::vector<int64_t>(), out);
  }

 private:
  // Each edge waits an exponential time, at the rate of its weight, and the first to finish win.
  void Choose(int64_t begin, int64_t end, int64_t size) {
    race_.clear();
    for (int64_t edge = begin; edge < end; ++edge) {
      const double weight = weights_ ? weights_[edge] : 1;
      SCULL_ENFORCE(weight >= 0, "edge ", edge, " has weight ", weight);
      race_.emplace_back(-std::log(bits_.Unit()) / std::abs(weight), edge);
    }
    std::partial_sort(race_.begin(), race_.begin() + size, race_.end());
    for (int64_t i = 0; i < size; ++i) edges_.push_back(race_[i].second);
  }

  const DenseTensor& row_;
  const DenseTensor& col_ptr_;
  const float* weights_;
  const NeighborSpec& spec_;
  RandomBits bits_;
  std::vector<int64_t> edges_, counts_;
  std::vector<std::pair<double, int64_t>> race_;
};

void SampleOneHop(const CPUContext& ctx, const DenseTensor& row, const DenseTensor& col_ptr,
                  const float* weights, const DenseTensor& x, const DenseTensor* eids,
                  const NeighborSpec& spec, DenseTensor* neighbors, DenseTensor* counts,
                  DenseTensor* out_eids) {
  EdgeSampler sampler(row, col_ptr, weights, spec);
  for (const int64_t node : ReadIntegers(x)) sampler.Visit(node, spec.sizes[0]);
  StoreIntegers(ctx, sampler.Read(row), neighbors);
  StoreIntegers(ctx, sampler.counts(), counts);
  sampler.StoreEdgeIds(ctx, eids, out_eids);
}

template <typename T, typename Context>
void SampleNeighbors(const Context& ctx, const DenseTensor& row, const DenseTensor& col_ptr,
                     const DenseTensor& x, const DenseTensor* eids,
                     const DenseTensor* /*perm_buffer*/, const NeighborSpec& spec,
                     DenseTensor* neighbors, DenseTensor* counts, DenseTensor* out_eids) {
  SampleOneHop(ctx, row, col_ptr, nullptr, x, eids, spec, neighbors, counts, out_eids);
}

template <typename T, typename Context>
void SampleByWeight(const Context& ctx, const DenseTensor& row, const DenseTensor& col_ptr,
                    const DenseTensor& weights, const DenseTensor& x, const DenseTensor* eids,
                    const NeighborSpec& spec, DenseTensor* neighbors, DenseTensor* counts,
                    DenseTensor* out_eids) {
  SampleOneHop(ctx, row, col_ptr, weights.data<float>(), x, eids, spec, neighbors, counts,
               out_eids);
}

void DropRepeats(std::vector<int64_t>& nodes) {
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
}

// As in Paddle, a hop leaves out the nodes that the one before started from, but no earlier ones.
std::vector<int64_t> NextFrontier(std::vector<int64_t> reached, std::vector<int64_t> frontier) {
  std::sort(reached.begin(), reached.end());
  std::sort(frontier.begin(), frontier.end());
  DropRepeats(reached);
  std::vector<int64_t> next;
  std::ranges::set_difference(reached, frontier, std::back_inserter(next));
  return next;
}

template <typename T, typename Context>
void SampleHops(const Context& ctx, const DenseTensor& row, const DenseTensor& col_ptr,
                const DenseTensor& x, const DenseTensor* eids, const NeighborSpec& spec,
                DenseTensor* sources, DenseTensor* targets, DenseTensor* nodes,
                DenseTensor* reindex_x, DenseTensor* out_eids) {
  EdgeSampler sampler(row, col_ptr, nullptr, spec);
  std::vector<int64_t> given = ReadIntegers(x), frontier = given, centers;
  DropRepeats(frontier);
  for (const int64_t size : spec.sizes) {
    const int64_t first = sampler.edge_count();
    for (const int64_t node : frontier) sampler.Visit(node, size);
    centers.insert(centers.end(), frontier.begin(), frontier.end());
    frontier = NextFrontier(sampler.Read(row, first), frontier);
  }
  const Subgraph subgraph(centers, sampler.Read(row), sampler.counts());
  for (int64_t& node : given) node = subgraph.numbers.at(node);
  StoreIntegers(ctx, subgraph.sources, sources);
  StoreIntegers(ctx, subgraph.targets, targets);
  StoreIntegers(ctx, subgraph.nodes, nodes);
  StoreIntegers(ctx, given, reindex_x);
  sampler.StoreEdgeIds(ctx, eids, out_eids);
}

}  // namespace

SCULL_REGISTER_KERNEL(graph_sample_neighbors, CPU, ALL_LAYOUT, SampleNeighbors, AnyType);
SCULL_REGISTER_KERNEL(weighted_sample_neighbors, CPU, ALL_LAYOUT, SampleByWeight, AnyType);
SCULL_REGISTER_KERNEL(graph_khop_sampler, CPU, ALL_LAYOUT, SampleHops, AnyType);

}  // namespace scull
