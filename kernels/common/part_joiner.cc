#include "kernels/common/part_joiner.h"

namespace scull {

void PartJoiner::Add(const DenseTensor& tensor, size_t level, int64_t part) {
  SCULL_ENFORCE(runs_.empty() || tensor.lod().size() - level == lod_.size(),
                "cannot join tensors whose LoDs have different numbers of levels");
  const RowRange rows = AppendParts(tensor.lod(), level, part, part + 1, lod_);
  rows_ += rows.count;
  Run* last = runs_.empty() ? nullptr : &runs_.back();
  if (last && last->tensor == &tensor && last->rows.first + last->rows.count == rows.first) {
    last->rows.count += rows.count;
  } else {
    runs_.push_back({&tensor, rows});
  }
}

DenseTensor PartJoiner::Join(const PlaceContext& ctx, const DenseTensor& like, LoD outer) const {
  const auto row_of = [](const DenseTensor& t) { return t.dims().Slice(1, t.rank()); };
  DDim dims = row_of(like);
  const auto row_bytes = dims.Product() * static_cast<int64_t>(SizeOf(like.dtype()));
  dims.insert(0, rows_);
  DenseTensor joined(like.dtype(), dims);
  outer.insert(outer.end(), lod_.begin(), lod_.end());
  joined.set_lod(std::move(outer));

  char* target = static_cast<char*>(ctx.Alloc(&joined));
  for (const auto& [tensor, rows] : runs_) {
    SCULL_ENFORCE(tensor->dtype() == like.dtype() && row_of(*tensor) == row_of(like),
                  "the rows of ", *tensor, " do not join those of ", like);
    const int64_t bytes = rows.count * row_bytes;
    if (bytes == 0) continue;
    const char* source = static_cast<const char*>(tensor->raw_data()) + rows.first * row_bytes;
    if (tensor->place() == ctx.place()) {
      ctx.Copy(target, source, bytes);
    } else {
      ctx.CopyFromHost(target, source, bytes);
    }
    target += bytes;
  }
  return joined;
}

}  // namespace scull
