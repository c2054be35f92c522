// The host sorts the edges by the node that they reach. Each node then pools its own messages, in
// the order of the edges, so no two threads write one element and every run gives the same sum.

#include <numeric>
#include <vector>

#include "kernels/common/binary_functors.h"
#include "kernels/common/pick.h"
#include "kernels/common/strided.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

enum class Pooling { kSum, kMean, kMax, kMin };

Pooling PoolingNamed(std::string_view name) {
  if (name == "SUM") return Pooling::kSum;
  if (name == "MEAN") return Pooling::kMean;
  return name == "MAX" ? Pooling::kMax : Pooling::kMin;
}

// Node i receives edges [starts[i], starts[i + 1]) of the two lists.
struct Inboxes {
  std::vector<int64_t> starts;
  std::vector<int64_t> sources;  // the node that each comes from
  std::vector<int64_t> edges;    // its place in the op's inputs
};

// Without `sources`, edge i comes from row i.
Inboxes SortByTarget(const DenseTensor* sources, int64_t rows, const DenseTensor& targets,
                     int64_t nodes) {
  const int64_t count = targets.numel();
  const IndexReader to(targets), from(sources ? *sources : targets);
  Inboxes inboxes{std::vector<int64_t>(nodes + 1), std::vector<int64_t>(count),
                  std::vector<int64_t>(count)};
  for (int64_t edge = 0; edge < count; ++edge) {
    SCULL_ENFORCE(to[edge] >= 0 && to[edge] < nodes, "edge ", edge, " goes to node ", to[edge],
                  ", which is not in [0, ", nodes, ")");
    ++inboxes.starts[to[edge]];
  }
  std::partial_sum(inboxes.starts.begin(), inboxes.starts.end(), inboxes.starts.begin());
  for (int64_t edge = count - 1; edge >= 0; --edge) {
    const int64_t source = sources ? from[edge] : edge;
    SCULL_ENFORCE(source >= 0 && source < rows, "edge ", edge, " comes from node ", source,
                  ", which is not in [0, ", rows, ")");
    const int64_t place = --inboxes.starts[to[edge]];
    inboxes.sources[place] = source;
    inboxes.edges[place] = edge;
  }
  return inboxes;
}

// For each element of a row of `out`, where its two operands lie in their rows.
std::vector<Offsets<2>> OperandColumns(const DenseTensor& x, const DenseTensor& y,
                                       const DenseTensor& out) {
  const auto row_of = [](const DenseTensor& t) { return t.dims().Slice(1, t.rank()); };
  const DDim row = row_of(out);
  const StridedSpace<2> space(row,
                              {BroadcastStrides(row_of(x), row), BroadcastStrides(row_of(y), row)});
  std::vector<Offsets<2>> columns(row.Product());
  for (int64_t i = 0; i < std::ssize(columns); ++i) columns[i] = space.At(i);
  return columns;
}

// A row of X, or such a row combined with one of Y.
template <typename T>
struct Messages {
  Messages(const DenseTensor& first, const DenseTensor* second, const DenseTensor& table,
           std::string_view message_op)
      : x(first.data<T>()),
        y(second ? second->data<T>() : nullptr),
        columns(second ? static_cast<const Offsets<2>*>(table.raw_data()) : nullptr),
        x_width(RowSize(first)),
        y_width(second ? RowSize(*second) : 0),
        multiplies(message_op == "MUL") {}

  SCULL_DEVICE T Combined(int64_t x_row, int64_t y_row, int64_t column) const {
    const T left = x[x_row * x_width + columns[column][0]];
    const T right = y[y_row * y_width + columns[column][1]];
    return multiplies ? left * right : left + right;
  }

  const T* x;
  const T* y;
  const Offsets<2>* columns;
  int64_t x_width, y_width;
  bool multiplies;
};

// A task is `span` neighbouring elements of one node's row.
template <typename T>
struct PoolInbox {
  SCULL_DEVICE void operator()(int64_t task) const {
    const int64_t node = task * span / width, first = task * span % width;
    const int64_t begin = starts[node], end = starts[node + 1];
    T* pooled = output + task * span;
    for (int64_t i = 0; i < span; ++i) pooled[i] = 0;
    for (int64_t at = begin; at < end; ++at) {
      if (at == begin || pooling == Pooling::kSum || pooling == Pooling::kMean) {
        Take(at, first, math::Add<T>(), pooled);
      } else if (pooling == Pooling::kMax) {
        Take(at, first, math::Max<T>(), pooled);
      } else {
        Take(at, first, math::Min<T>(), pooled);
      }
    }
    if (pooling != Pooling::kMean || begin == end) return;
    for (int64_t i = 0; i < span; ++i) pooled[i] /= static_cast<T>(end - begin);
  }

  template <typename Combine>
  SCULL_DEVICE void Take(int64_t at, int64_t first, Combine combine, T* __restrict pooled) const {
    const int64_t source = sources[at], edge = edges[at];
    if (messages.y) {
      for (int64_t i = 0; i < span; ++i) {
        pooled[i] = combine(pooled[i], messages.Combined(source, edge, first + i));
      }
    } else {
      const T* row = messages.x + source * width + first;
      for (int64_t i = 0; i < span; ++i) pooled[i] = combine(pooled[i], row[i]);
    }
  }

  Messages<T> messages;
  const int64_t* starts;
  const int64_t* sources;
  const int64_t* edges;
  Pooling pooling;
  int64_t width, span;
  T* output;
};

template <typename T>
void PoolMessages(const PlaceContext& ctx, const DenseTensor& x, const DenseTensor* y,
                  const DenseTensor* sources, const DenseTensor& targets,
                  std::string_view message_op, std::string_view reduce_op, DenseTensor* out) {
  T* output = ctx.Alloc<T>(out);  // first, so that too many nodes meet the limit on memory
  if (out->numel() == 0) return;
  const int64_t nodes = out->dims()[0], width = RowSize(*out);
  const Inboxes inboxes = SortByTarget(sources, x.dims()[0], targets, nodes);
  const DenseTensor starts = OnPlace(ctx, inboxes.starts), from = OnPlace(ctx, inboxes.sources);
  const DenseTensor edges = OnPlace(ctx, inboxes.edges);
  const DenseTensor columns = y ? OnPlace(ctx, OperandColumns(x, *y, *out)) : DenseTensor();
  const auto read = [](const DenseTensor& t) { return static_cast<const int64_t*>(t.raw_data()); };
  const int64_t span = kIsCpu<PlaceContext> ? width : 1;
  const double inbox = static_cast<double>(targets.numel()) / static_cast<double>(nodes);
  ctx.Launch(out->numel() / span,
             PoolInbox<T>{Messages<T>(x, y, columns, message_op), read(starts), read(from),
                          read(edges), PoolingNamed(reduce_op), width, span, output},
             (1 + inbox) * (5 + static_cast<double>(span) / 2));
}

template <typename T, typename Context>
void SendRows(const Context& ctx, const DenseTensor& x, const DenseTensor& src_index,
              const DenseTensor& dst_index, std::string_view reduce_op, DenseTensor* out) {
  PoolMessages<T>(ctx, x, nullptr, &src_index, dst_index, "", reduce_op, out);
}

template <typename T, typename Context>
void SendRowsAndEdges(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                      const DenseTensor& src_index, const DenseTensor& dst_index,
                      std::string_view message_op, std::string_view reduce_op, DenseTensor* out) {
  PoolMessages<T>(ctx, x, &y, &src_index, dst_index, message_op, reduce_op, out);
}

int64_t CountSegments(const DenseTensor& segment_ids) {
  const IndexReader ids(segment_ids);
  const int64_t count = segment_ids.numel();
  for (int64_t i = 0; i < count; ++i) {
    SCULL_ENFORCE(ids[i] >= (i > 0 ? ids[i - 1] : 0) && ids[i] < INT64_MAX,
                  "SegmentIds must be sorted and not negative, but has ", ids[i], " at ", i);
  }
  return count > 0 ? ids[count - 1] + 1 : 0;
}

template <typename T, typename Context>
void PoolSegments(const Context& ctx, const DenseTensor& x, const DenseTensor& segment_ids,
                  std::string_view pooltype, DenseTensor* out) {
  DDim dims = x.dims();
  dims[0] = CountSegments(segment_ids);
  PoolMessages<T>(ctx, x, nullptr, nullptr, segment_ids, "", pooltype, &out->Resize(dims));
}

template <typename T, typename Context>
void CombineEnds(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                 const DenseTensor& src_index, const DenseTensor& dst_index,
                 std::string_view message_op, DenseTensor* out) {
  T* output = ctx.template Alloc<T>(out);
  const DenseTensor columns = OnPlace(ctx, OperandColumns(x, y, *out));
  const Messages<T> messages(x, &y, columns, message_op);
  const IndexReader from(src_index), to(dst_index);
  const int64_t x_rows = x.dims()[0], y_rows = y.dims()[0], width = RowSize(*out);
  const int64_t span = kIsCpu<Context> ? width : 1;
  const IndexGuard guard = ctx.Guard("node");
  const auto combine = [=] SCULL_DEVICE(int64_t task) {
    const int64_t edge = task * span / width, first = task * span % width;
    const int64_t source = from[edge], target = to[edge];
    if (!guard.Within(source, x_rows) || !guard.Within(target, y_rows)) return;
    for (int64_t i = 0; i < span; ++i) {
      output[task * span + i] = messages.Combined(source, target, first + i);
    }
  };
  ctx.Launch(out->numel() / span, combine, 10 + static_cast<double>(span));
}

}  // namespace

SCULL_COMMON_KERNEL(graph_send_recv, SendRows, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(graph_send_ue_recv, SendRowsAndEdges, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(graph_send_uv, CombineEnds, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(segment_pool, PoolSegments, SCULL_NUMBERS);

}  // namespace scull
