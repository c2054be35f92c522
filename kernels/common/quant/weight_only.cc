#include "ops/quant/weight_only.h"

#include <algorithm>
#include <cmath>

#include "kernels/common/place.h"
#include "kernels/common/tensor/cast.h"

namespace scull {
namespace {

struct MatrixCell {
  int64_t row, column;
};

// Which element of the matrix is the packed level number `i`.
SCULL_DEVICE MatrixCell CellOfLevel(const WeightOnlySpec& spec, int64_t i) {
  // Each word of 32 bits has its even levels first.
  const int64_t word = 32 / spec.bits, in_word = i % word;
  i += in_word % (word / 2) * 2 + in_word / (word / 2) - in_word;
  if (!spec.is_tiled) return {i / spec.columns, i % spec.columns};

  // A tile is 64 rows of each of a few columns in turn, and tiles run down the matrix.
  const int64_t width = word / 2, in_strip = i % (spec.rows * width);
  const int64_t column = i / (spec.rows * width) * width + in_strip / 64 % width;
  const int64_t row = in_strip / (64 * width) * 64 + in_strip % 64;
  // Within four words, pairs of rows are dealt to the words in turn.
  const int64_t dealt = row % (4 * word);
  return {row - dealt + dealt % word / 2 * 8 + dealt / word * 2 + dealt % 2, column};
}

template <typename T, typename Context>
void WeightQuantize(const Context& ctx, const DenseTensor& x, const WeightOnlySpec& settings,
                    DenseTensor* out, DenseTensor* scale) {
  const WeightOnlySpec spec = settings;
  const auto highest = static_cast<float>((1 << (spec.bits - 1)) - 1);
  const DenseTensor reals = CastTo(ctx, x, DataType::kFloat32);
  const float* matrix = reals.data<float>();
  DenseTensor exact(DataType::kFloat32, scale->dims());
  float* steps = ctx.template Alloc<float>(&exact);
  ctx.Launch(exact.numel(), [=] SCULL_DEVICE(int64_t i) {
    const int64_t first = i / spec.columns * spec.group, column = i % spec.columns;
    float largest = 0;
    for (int64_t row = first; row < first + spec.group && row < spec.rows; ++row) {
      largest = std::max(largest, std::abs(matrix[row * spec.columns + column]));
    }
    steps[i] = largest / highest;
  });
  scale->ShareBufferWith(CastTo(ctx, exact, x.dtype()));

  const DenseTensor rounded = CastTo(ctx, *scale, DataType::kFloat32);
  const float* scales = rounded.data<float>();
  int8_t* bytes = ctx.template Alloc<int8_t>(out);
  ctx.Launch(out->numel(), [=] SCULL_DEVICE(int64_t i) {
    int byte = 0;
    for (int shift = 0; shift < 8; shift += spec.bits) {
      const MatrixCell cell = CellOfLevel(spec, (i * 8 + shift) / spec.bits);
      const float step = scales[cell.row / spec.group * spec.columns + cell.column];
      const float level = std::round(matrix[cell.row * spec.columns + cell.column] / step);
      const float held = std::max(-highest, std::min(highest, level));  // and never NaN
      byte |= static_cast<int>(held + highest + 1) << shift;
    }
    bytes[i] = static_cast<int8_t>(byte);
  });
}

template <typename T, typename Context>
void WeightDequantize(const Context& ctx, const DenseTensor& x, const DenseTensor& scale,
                      const WeightOnlySpec& settings, DenseTensor* out) {
  const WeightOnlySpec spec = settings;
  const DenseTensor wide_scale = CastTo(ctx, scale, DataType::kFloat32);
  const float* scales = wide_scale.data<float>();
  const int8_t* bytes = x.data<int8_t>();
  DenseTensor reals(DataType::kFloat32, out->dims());
  float* matrix = ctx.template Alloc<float>(&reals);
  ctx.Launch(reals.numel(), [=] SCULL_DEVICE(int64_t i) {
    const int byte = static_cast<uint8_t>(bytes[i * spec.bits / 8]), levels = 1 << spec.bits;
    const int level = (byte >> (i * spec.bits % 8)) % levels - levels / 2;
    const MatrixCell cell = CellOfLevel(spec, i);
    matrix[cell.row * spec.columns + cell.column] =
        static_cast<float>(level) * scales[cell.row / spec.group * spec.columns + cell.column];
  });
  out->ShareBufferWith(CastTo(ctx, reals, out->dtype()));
}

}  // namespace

SCULL_COMMON_KERNEL(weight_quantize, WeightQuantize, AnyType);
SCULL_COMMON_KERNEL(weight_dequantize, WeightDequantize, AnyType);

}  // namespace scull
