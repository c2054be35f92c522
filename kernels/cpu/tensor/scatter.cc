// Indices may repeat, so these kernels apply their updates one after another.

#include <algorithm>

#include "framework/core/complex_types.h"
#include "kernels/common/gemm.h"
#include "kernels/common/pick.h"
#include "kernels/common/strided.h"
#include "ops/rules.h"
#include "ops/sequence/sequence.h"
#include "ops/tensor/slice.h"

namespace scull {
namespace {

enum class Merge { kAssign, kAdd, kMultiply, kMin, kMax };

template <typename Visitor>
void VisitNumber(DataType dtype, const Visitor& visit) {
  if (dtype == DataType::kFloat32) return visit(float());
  if (dtype == DataType::kFloat64) return visit(double());
  if (dtype == DataType::kInt32) return visit(int32_t());
  if (dtype == DataType::kInt64) return visit(int64_t());
  if (dtype == DataType::kUInt8) return visit(uint8_t());
  if (dtype == DataType::kInt8) return visit(int8_t());
  if (dtype == DataType::kInt16) return visit(int16_t());
  Fail(StatusCode::kUnimplemented, "cannot combine ", dtype, " elements");
}

// A copy of X that takes updates, a row of `width` elements at a time.
class Target {
 public:
  Target(const CPUContext& ctx, const DenseTensor& x, int64_t width, DenseTensor* out)
      : elements_(static_cast<char*>(ctx.Alloc(out))), dtype_(x.dtype()), width_(width) {
    StartFrom(ctx, x, out);
  }

  // A negative row comes from an index that a guard has already refused.
  void Update(int64_t row, Merge merge, const DenseTensor& updates, int64_t source_row) const {
    if (row < 0) return;
    const size_t bytes = width_ * SizeOf(dtype_);
    void* target = elements_ + row * bytes;
    const void* source = static_cast<const char*>(updates.raw_data()) + source_row * bytes;
    if (merge == Merge::kAssign) {
      std::memcpy(target, source, bytes);
      return;
    }
    // Complex numbers add part by part.
    VisitNumber(merge == Merge::kAdd ? PartTypeOf(dtype_) : dtype_, [&]<typename T>(T) {
      for (size_t i = 0; i < bytes / sizeof(T); ++i) {
        T& old = static_cast<T*>(target)[i];
        const T update = static_cast<const T*>(source)[i];
        old = merge == Merge::kAdd        ? old + update
              : merge == Merge::kMultiply ? old * update
              : merge == Merge::kMin      ? std::min(old, update)
                                          : std::max(old, update);
      }
    });
  }

  void Clear(int64_t row) const {
    const size_t bytes = width_ * SizeOf(dtype_);
    if (row >= 0) std::memset(elements_ + row * bytes, 0, bytes);
  }

 private:
  char* elements_;
  DataType dtype_;
  int64_t width_;
};

template <typename T, typename Context>
void Scatter(const Context& ctx, const DenseTensor& x, const DenseTensor& ids,
             const DenseTensor& updates, bool overwrite, DenseTensor* out) {
  const Target target(ctx, x, x.dims().Product(1, x.rank()), out);
  const IndexReader indices(ids);
  const auto row = [&](int64_t i) {
    return indices.Into(i, x.dims()[0], ctx.Guard("id of scatter"));
  };
  for (int64_t i = 0; !overwrite && i < ids.numel(); ++i) target.Clear(row(i));
  for (int64_t i = 0; i < ids.numel(); ++i) {
    target.Update(row(i), overwrite ? Merge::kAssign : Merge::kAdd, updates, i);
  }
}

template <typename T, typename Context>
void ScatterNdAdd(const Context& ctx, const DenseTensor& x, const DenseTensor& index,
                  const DenseTensor& updates, DenseTensor* out) {
  const DDim indexed = x.dims().Slice(0, index.dims().at(-1));
  const int64_t width = x.dims().Product(indexed.size(), x.rank());
  const Target target(ctx, x, width, out);
  const IndexReader indices(index);
  const IndexGuard guard = ctx.Guard("index of scatter_nd_add");
  for (int64_t i = 0; i < updates.numel() / width; ++i) {
    target.Update(indices.RowOf(i, indexed, guard), Merge::kAdd, updates, i);
  }
}

template <typename T, typename Context>
void SequenceScatter(const Context& ctx, const DenseTensor& x, const DenseTensor& ids,
                     const DenseTensor& updates, DenseTensor* out) {
  const Target target(ctx, x, 1, out);
  const Sequences sequences(ids, "Ids");
  const IndexReader indices(ids);
  const int64_t width = RowSize(x);
  for (int64_t row = 0; row < sequences.count(); ++row) {
    for (int64_t i = sequences.begin(row); i < sequences.end(row); ++i) {
      const int64_t position = indices.Into(i, width, ctx.Guard("id of sequence_scatter"));
      if (position >= 0) target.Update(row * width + position, Merge::kAdd, updates, i);
    }
  }
}

template <typename T, typename Context>
void IndexAdd(const Context& ctx, const DenseTensor& x, const DenseTensor& index,
              const DenseTensor& values, int axis, DenseTensor* out) {
  axis = x.dims().Axis(axis);
  const int64_t size = x.dims()[axis];
  const int64_t width = x.dims().Product(axis + 1, x.rank());
  const Target target(ctx, x, width, out);
  const IndexReader indices(index);
  for (int64_t i = 0; i < values.numel() / width; ++i) {
    const int64_t position = indices.Into(i % index.numel(), size, ctx.Guard("index of index_add"));
    if (position >= 0) target.Update(i / index.numel() * size + position, Merge::kAdd, values, i);
  }
}

Merge MergeNamed(std::string_view name) {
  if (name == "assign") return Merge::kAssign;
  if (name == "amin") return Merge::kMin;
  if (name == "amax") return Merge::kMax;
  return name.starts_with("mul") ? Merge::kMultiply : Merge::kAdd;
}

template <typename T, typename Context>
void PutAlongAxis(const Context& ctx, const DenseTensor& x, const DenseTensor& index,
                  const DenseTensor& values, int axis, std::string_view reduce, bool include_self,
                  bool floor_mean, DenseTensor* out) {
  axis = x.dims().Axis(axis);
  DDim strides = x.dims().Strides();
  const int64_t stride = std::exchange(strides[axis], 0);
  const StridedSpace<2> space(index.dims(), {strides, values.dims().Strides()});
  const Target target(ctx, x, 1, out);
  const IndexReader indices(index);
  const Merge merge = MergeNamed(reduce);

  // How many values each element of the result is made of, where that matters.
  const bool is_counted = !include_self || reduce == "mean";
  DenseTensor counts(DataType::kInt64, {is_counted ? x.numel() : 0});
  Fill(ctx, &counts, include_self);
  auto* count = counts.data<int64_t>();

  for (int64_t i = 0; i < index.numel(); ++i) {
    const int64_t position = indices.Into(i, x.dims()[axis], ctx.Guard("index of put_along_axis"));
    if (position < 0) return;
    const auto [lane, source] = space.At(i);
    const int64_t at = lane + position * stride;
    target.Update(at, is_counted && count[at]++ == 0 ? Merge::kAssign : merge, values, source);
  }
  if (reduce != "mean") return;
  VisitNumber(x.dtype(), [&]<typename Number>(Number) {
    using Quotient = std::conditional_t<std::is_integral_v<Number>, int64_t, Number>;
    auto* sums = out->data<Number>();
    for (int64_t i = 0; i < x.numel(); ++i) {
      if (count[i] <= 1) continue;
      Quotient mean = sums[i] / static_cast<Quotient>(count[i]);
      if constexpr (std::is_integral_v<Number>) mean -= floor_mean && sums[i] % count[i] < 0;
      sums[i] = static_cast<Number>(mean);
    }
  });
}

// The row-major positions that one index chooses among `size`.
DenseTensor ChosenPositions(const CPUContext& ctx, const DenseTensor& index, int64_t size) {
  DenseTensor positions(DataType::kInt64, index.dims());
  if (index.dtype() == DataType::kBool) {
    const std::span mask(static_cast<const uint8_t*>(index.raw_data()), size);
    int64_t* next = ctx.Alloc<int64_t>(&positions.Resize({size - std::ranges::count(mask, 0)}));
    for (int64_t i = 0; i < size; ++i) {
      if (mask[i] != 0) *next++ = i;
    }
  } else {
    const IndexReader indices(index);
    int64_t* position = ctx.Alloc<int64_t>(&positions);
    for (int64_t i = 0; i < index.numel(); ++i) {
      position[i] = indices.Into(i, size, ctx.Guard("index of index_put"));
    }
    ctx.CheckIndexFault();
  }
  return positions;
}

// rows * size + positions, with broadcasting.
DenseTensor Refined(const CPUContext& ctx, const DenseTensor& rows, int64_t size,
                    const DenseTensor& positions) {
  const DDim dims = BroadcastShape(rows.dims(), positions.dims());
  const StridedSpace<2> space(
      dims, {BroadcastStrides(rows.dims(), dims), BroadcastStrides(positions.dims(), dims)});
  DenseTensor refined(DataType::kInt64, dims);
  int64_t* row = ctx.Alloc<int64_t>(&refined);
  for (int64_t i = 0; i < refined.numel(); ++i) {
    const Offsets<2> at = space.At(i);
    row[i] = rows.data<int64_t>()[at[0]] * size + positions.data<int64_t>()[at[1]];
  }
  return refined;
}

template <typename T, typename Context>
void IndexPut(const Context& ctx, const DenseTensor& x, InputList indices, const DenseTensor& value,
              bool accumulate, DenseTensor* out) {
  DenseTensor rows(DataType::kInt64, {});
  Fill(ctx, &rows, 0);
  int indexed = 0;
  for (const DenseTensor& index : indices) {
    const int end = indexed + (index.dtype() == DataType::kBool ? index.rank() : 1);
    const int64_t size = x.dims().Product(std::exchange(indexed, end), end);
    rows = Refined(ctx, rows, size, ChosenPositions(ctx, index, size));
  }
  const Target target(ctx, x, x.dims().Product(indexed, x.rank()), out);
  if (rows.numel() == 0) return;

  DDim dims = rows.dims();
  for (const int64_t size : x.dims().Slice(indexed, x.rank())) dims.push_back(size);
  const DenseTensor updates =
      DenseCopy(ctx, value, dims, BroadcastStrides(AssignedShape(value.dims(), dims), dims));
  for (int64_t i = 0; i < rows.numel(); ++i) {
    target.Update(rows.data<int64_t>()[i], accumulate ? Merge::kAdd : Merge::kAssign, updates, i);
  }
}

}  // namespace

SCULL_REGISTER_KERNEL(scatter, CPU, ALL_LAYOUT, Scatter, AnyType);
SCULL_REGISTER_KERNEL(scatter_nd_add, CPU, ALL_LAYOUT, ScatterNdAdd, AnyType);
SCULL_REGISTER_KERNEL(sequence_scatter, CPU, ALL_LAYOUT, SequenceScatter, AnyType);
SCULL_REGISTER_KERNEL(index_add, CPU, ALL_LAYOUT, IndexAdd, AnyType);
SCULL_REGISTER_KERNEL(put_along_axis, CPU, ALL_LAYOUT, PutAlongAxis, AnyType);
SCULL_REGISTER_KERNEL(index_put, CPU, ALL_LAYOUT, IndexPut, AnyType);

}  // namespace scull
