// Each of these works out the row that every update goes to, and leaves the rest to MergeRows.

#include <algorithm>

#include "kernels/common/gemm.h"
#include "kernels/common/pick.h"
#include "kernels/common/tensor/cast.h"
#include "kernels/common/tensor/merge_rows.h"
#include "ops/rules.h"
#include "ops/sequence/sequence.h"
#include "ops/tensor/slice.h"

namespace scull {
namespace {

using MergeKind = RowMerge::Kind;

template <typename RowOf>
struct NoteRow {
  SCULL_DEVICE void operator()(int64_t i) const { rows[i] = row_of(i); }
  int64_t* rows;
  RowOf row_of;
};

// A negative row comes from an index that a guard has refused.
template <typename RowOf>
DenseTensor TargetRows(const PlaceContext& ctx, const DDim& dims, const RowOf& row_of) {
  DenseTensor rows(DataType::kInt64, dims);
  ctx.Launch(rows.numel(), NoteRow<RowOf>{ctx.Alloc<int64_t>(&rows), row_of});
  return rows;
}

void UpdateRows(const PlaceContext& ctx, const DenseTensor& x, const DenseTensor& rows,
                const DenseTensor& updates, const RowMerge& merge, DenseTensor* out) {
  SCULL_ENFORCE_EQ(updates.dtype(), x.dtype(), "dtype of the updates");
  if (x.dtype() == DataType::kFloat16 && merge.kind != MergeKind::kAssign) {
    DenseTensor wide = CastTo(ctx, x, DataType::kFloat32);
    MergeRows(ctx, rows, CastTo(ctx, updates, DataType::kFloat32), merge, &wide);
    return out->ShareBufferWith(CastTo(ctx, wide, x.dtype()));
  }
  StartFrom(ctx, x, out);
  MergeRows(ctx, rows, updates, merge, out);
}

template <typename T, typename Context>
void Scatter(const Context& ctx, const DenseTensor& x, const DenseTensor& ids,
             const DenseTensor& updates, bool overwrite, DenseTensor* out) {
  const IndexReader indices(ids);
  const IndexGuard guard = ctx.Guard("id of scatter");
  const int64_t size = x.dims()[0];
  const auto row = [=] SCULL_DEVICE(int64_t i) { return indices.Into(i, size, guard); };
  UpdateRows(ctx, x, TargetRows(ctx, {ids.numel()}, row), updates,
             {overwrite ? MergeKind::kAssign : MergeKind::kAdd, RowSize(x), overwrite}, out);
}

template <typename T, typename Context>
void ScatterNdAdd(const Context& ctx, const DenseTensor& x, const DenseTensor& index,
                  const DenseTensor& updates, DenseTensor* out) {
  const DDim indexed = x.dims().Slice(0, index.dims().at(-1));
  const int64_t width = x.dims().Product(indexed.size(), x.rank());
  const IndexReader indices(index);
  const IndexGuard guard = ctx.Guard("index of scatter_nd_add");
  const auto row = [=] SCULL_DEVICE(int64_t i) { return indices.RowOf(i, indexed, guard); };
  UpdateRows(ctx, x, TargetRows(ctx, {updates.numel() / width}, row), updates,
             {MergeKind::kAdd, width}, out);
}

template <typename T, typename Context>
void SequenceScatter(const Context& ctx, const DenseTensor& x, const DenseTensor& ids,
                     const DenseTensor& updates, DenseTensor* out) {
  const Sequences sequences(ids, "Ids");
  const int64_t width = RowSize(x);
  std::vector<int64_t> starts;
  for (int64_t i = 0; i < sequences.count(); ++i) starts.resize(sequences.end(i), i * width);
  const DenseTensor table = OnPlace(ctx, starts);
  const auto* start = static_cast<const int64_t*>(table.raw_data());
  const IndexReader indices(ids);
  const IndexGuard guard = ctx.Guard("id of sequence_scatter");
  const auto row = [=] SCULL_DEVICE(int64_t i) {
    const int64_t position = indices.Into(i, width, guard);
    return position < 0 ? position : start[i] + position;
  };
  UpdateRows(ctx, x, TargetRows(ctx, {std::ssize(starts)}, row), updates, {MergeKind::kAdd, 1},
             out);
}

template <typename T, typename Context>
void IndexAdd(const Context& ctx, const DenseTensor& x, const DenseTensor& index,
              const DenseTensor& values, int axis, DenseTensor* out) {
  axis = x.dims().Axis(axis);
  const int64_t size = x.dims()[axis], count = index.numel();
  const int64_t width = x.dims().Product(axis + 1, x.rank());
  const IndexReader indices(index);
  const IndexGuard guard = ctx.Guard("index of index_add");
  const auto row = [=] SCULL_DEVICE(int64_t i) {
    const int64_t position = indices.Into(i % count, size, guard);
    return position < 0 ? position : i / count * size + position;
  };
  UpdateRows(ctx, x, TargetRows(ctx, {values.numel() / width}, row), values,
             {MergeKind::kAdd, width}, out);
}

MergeKind MergeNamed(std::string_view name) {
  if (name == "assign") return MergeKind::kAssign;
  if (name == "amin") return MergeKind::kMin;
  if (name == "amax") return MergeKind::kMax;
  return name.starts_with("mul") ? MergeKind::kMultiply : MergeKind::kAdd;
}

template <typename T, typename Context>
void PutAlongAxis(const Context& ctx, const DenseTensor& x, const DenseTensor& index,
                  const DenseTensor& values, int axis, std::string_view reduce, bool include_self,
                  bool floor_mean, DenseTensor* out) {
  axis = x.dims().Axis(axis);
  DDim strides = x.dims().Strides();
  const int64_t size = x.dims()[axis], stride = std::exchange(strides[axis], 0);
  const StridedSpace<1> lanes(index.dims(), {strides});
  const IndexReader indices(index);
  const IndexGuard guard = ctx.Guard("index of put_along_axis");
  const auto row = [=] SCULL_DEVICE(int64_t i) {
    const int64_t position = indices.Into(i, size, guard);
    return position < 0 ? position : lanes.At(i)[0] + position * stride;
  };
  UpdateRows(ctx, x, TargetRows(ctx, index.dims(), row),
             DenseCopy(ctx, values, index.dims(), values.dims().Strides()),
             {MergeNamed(reduce), 1, include_self, reduce == "mean", floor_mean}, out);
}

// How many they are sets a shape, so the host has to look.
DenseTensor PositionsInMask(const PlaceContext& ctx, const DenseTensor& mask) {
  const DenseTensor host = detail::OnHost(mask);
  std::vector<int64_t> positions;
  for (int64_t i = 0; i < mask.numel(); ++i) {
    if (static_cast<const uint8_t*>(host.raw_data())[i] != 0) positions.push_back(i);
  }
  DenseTensor chosen(DataType::kInt64, {std::ssize(positions)});
  ctx.CopyFromHost(ctx.Alloc(&chosen), positions.data(), chosen.bytes());
  return chosen;
}

// rows * size + index, with broadcasting.
DenseTensor Refined(const PlaceContext& ctx, const DenseTensor& rows, int64_t size,
                    const DenseTensor& index) {
  const DDim dims = BroadcastShape(rows.dims(), index.dims());
  const StridedSpace<2> space(
      dims, {BroadcastStrides(rows.dims(), dims), BroadcastStrides(index.dims(), dims)});
  const int64_t* coarse = rows.data<int64_t>();
  const IndexReader indices(index);
  const IndexGuard guard = ctx.Guard("index of index_put");
  return TargetRows(ctx, dims, [=] SCULL_DEVICE(int64_t i) {
    const Offsets<2> at = space.At(i);
    const int64_t position = indices.Into(at[1], size, guard);
    return position < 0 || coarse[at[0]] < 0 ? int64_t{-1} : coarse[at[0]] * size + position;
  });
}

template <typename T, typename Context>
void IndexPut(const Context& ctx, const DenseTensor& x, InputList indices, const DenseTensor& value,
              bool accumulate, DenseTensor* out) {
  DenseTensor rows(DataType::kInt64, {});
  Fill(ctx, &rows, 0);
  int indexed = 0;
  for (const DenseTensor& index : indices) {
    const bool is_mask = index.dtype() == DataType::kBool;
    const int end = indexed + (is_mask ? index.rank() : 1);
    const int64_t size = x.dims().Product(std::exchange(indexed, end), end);
    rows = Refined(ctx, rows, size, is_mask ? PositionsInMask(ctx, index) : index);
  }
  if (rows.numel() == 0) return StartFrom(ctx, x, out);

  DDim dims = rows.dims();
  for (const int64_t size : x.dims().Slice(indexed, x.rank())) dims.push_back(size);
  UpdateRows(
      ctx, x, rows,
      DenseCopy(ctx, value, dims, BroadcastStrides(AssignedShape(value.dims(), dims), dims)),
      {accumulate ? MergeKind::kAdd : MergeKind::kAssign, x.dims().Product(indexed, x.rank())},
      out);
}

}  // namespace

SCULL_COMMON_KERNEL(scatter, Scatter, AnyType);
SCULL_COMMON_KERNEL(scatter_nd_add, ScatterNdAdd, AnyType);
SCULL_COMMON_KERNEL(sequence_scatter, SequenceScatter, AnyType);
SCULL_COMMON_KERNEL(index_add, IndexAdd, AnyType);
SCULL_COMMON_KERNEL(put_along_axis, PutAlongAxis, AnyType);
SCULL_COMMON_KERNEL(index_put, IndexPut, AnyType);

}  // namespace scull
