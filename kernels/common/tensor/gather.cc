#include "kernels/common/pick.h"
#include "kernels/common/strided.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Gather(const Context& ctx, const DenseTensor& x, const DenseTensor& index, int axis,
            DenseTensor* out) {
  axis = x.dims().Axis(axis);
  const int64_t size = x.dims()[axis];
  const int64_t count = index.numel();
  const IndexReader indices(index);
  const IndexGuard guard = ctx.Guard("index of gather");
  const auto source = [=] SCULL_DEVICE(int64_t i) -> int64_t {
    const int64_t position = indices.Into(i % count, size, guard);
    return position < 0 ? -1 : i / count * size + position;
  };
  PickRows(ctx, x, x.dims().Product(axis + 1, x.rank()), source, out);
}

template <typename T, typename Context>
void GatherNd(const Context& ctx, const DenseTensor& x, const DenseTensor& index,
              DenseTensor* out) {
  const DDim indexed = x.dims().Slice(0, index.dims().at(-1));
  const IndexReader indices(index);
  const IndexGuard guard = ctx.Guard("index of gather_nd");
  const auto source = [=]
      SCULL_DEVICE(int64_t i) -> int64_t { return indices.RowOf(i, indexed, guard); };
  PickRows(ctx, x, x.dims().Product(indexed.size(), x.rank()), source, out);
}

template <typename T, typename Context>
void TakeAlongAxis(const Context& ctx, const DenseTensor& x, const DenseTensor& index, int axis,
                   DenseTensor* out) {
  axis = x.dims().Axis(axis);
  const int64_t size = x.dims()[axis];
  DDim strides = x.dims().Strides();
  const int64_t stride = std::exchange(strides[axis], 0);
  const StridedSpace<1> space(index.dims(), {strides});
  const IndexReader indices(index);
  const IndexGuard guard = ctx.Guard("index of take_along_axis");
  const auto source = [=] SCULL_DEVICE(int64_t i) -> int64_t {
    const int64_t position = indices.Into(i, size, guard);
    return position < 0 ? -1 : space.At(i)[0] + position * stride;
  };
  PickRows(ctx, x, 1, source, out);
}

template <typename T, typename Context>
void Embedding(const Context& ctx, const DenseTensor& table, const DenseTensor& ids,
               int64_t padding, DenseTensor* out) {
  const int64_t rows = table.dims()[0];
  const IndexReader indices(ids);
  const IndexGuard guard = ctx.Guard("id of an embedding");
  const auto source = [=] SCULL_DEVICE(int64_t i) -> int64_t {
    const int64_t id = indices[i];
    return (id != padding || padding == -1) && guard.Within(id, rows) ? id : -1;
  };
  PickRows(ctx, table, table.dims()[1], source, out);
}

template <typename T, typename Context>
void RepeatInterleave(const Context& ctx, const DenseTensor& x, const DenseTensor* each,
                      int64_t repeats, int axis, DenseTensor* out) {
  DDim dims = x.dims();
  axis = dims.Axis(axis);
  const int64_t outer = dims.Product(0, axis);
  const int64_t size = dims[axis];
  const int64_t inner = dims.Product(axis + 1, dims.size());
  // One copy for each count that is given: a count serves one position, or all of them.
  const int64_t copies = each ? each->numel() : 1;
  const int64_t served = copies == 1 ? size : 1;
  const auto count = [&](int64_t i) { return each ? IndexReader(*each)[i] : repeats; };
  dims[axis] = 0;
  for (int64_t i = 0; i < copies; ++i) {
    SCULL_ENFORCE_GE(count(i), 0, "a number of repeats");
    dims[axis] += DDim{served, count(i)}.Product();
    out->Resize(dims);  // throws before the sum can overflow
  }
  ctx.Alloc(&out->Resize(dims));
  if (out->numel() == 0) return;
  for (int64_t i = 0, done = 0; i < copies; done += count(i++)) {
    CopyStrided(ctx, {outer, served, count(i), inner}, x, {i * inner, {size * inner, inner, 0, 1}},
                out, {done * inner, {dims[axis] * inner, count(i) * inner, inner, 1}});
  }
}

}  // namespace

SCULL_COMMON_KERNEL(gather, Gather, AnyType);
SCULL_COMMON_KERNEL(gather_nd, GatherNd, AnyType);
SCULL_COMMON_KERNEL(take_along_axis, TakeAlongAxis, AnyType);
SCULL_COMMON_KERNEL(lookup_table, Embedding, AnyType);
SCULL_COMMON_KERNEL(lookup_table_v2, Embedding, AnyType);
SCULL_COMMON_KERNEL(repeat_interleave, RepeatInterleave, AnyType);

}  // namespace scull
