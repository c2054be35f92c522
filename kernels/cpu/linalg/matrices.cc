#include "kernels/cpu/linalg/matrices.h"

namespace scull {

void ForEachMatrix(const CPUContext& ctx, int64_t count, const MatrixShape& shape,
                   FunctionRef<void(int64_t)> solve) {
  constexpr double kOverhead = 200;
  const double steps = static_cast<double>(shape.rows) * static_cast<double>(shape.columns) *
                       static_cast<double>(shape.diagonal());
  ctx.Launch(count, solve, kOverhead + steps);
}

void ReadParts(const DenseTensor& x, int64_t index, std::span<double> parts) {
  const auto read = [&]<typename Part>(Part) {
    const auto* all = static_cast<const Part*>(x.raw_data());
    std::copy_n(all + index * std::ssize(parts), parts.size(), parts.begin());
  };
  PartTypeOf(x.dtype()) == DataType::kFloat32 ? read(float()) : read(double());
}

void WriteParts(std::span<const double> parts, int64_t index, DenseTensor* out) {
  const auto write = [&]<typename Part>(Part) {
    auto* all = static_cast<Part*>(const_cast<void*>(out->raw_data()));
    std::ranges::transform(parts, all + index * std::ssize(parts), ConvertElement<Part, double>);
  };
  PartTypeOf(out->dtype()) == DataType::kFloat32 ? write(float()) : write(double());
}

std::span<const int32_t> ReadPivots(const DenseTensor& pivots, int64_t index, int64_t rows) {
  const int64_t length = pivots.dims().at(-1);
  const std::span list(pivots.data<int32_t>() + index * length, length);
  for (const int32_t pivot : list) {
    SCULL_ENFORCE(pivot >= 1 && pivot <= rows, "pivot ", pivot, " is not between 1 and ", rows);
  }
  return list;
}

}  // namespace scull
