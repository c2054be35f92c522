#include "kernels/cpu/fused/tuned.h"

#include "kernels/common/strided.h"

namespace scull::tuned {

void RunConv(const CPUContext& ctx, const simd::ConvMethod& method, const simd::Conv& conv) {
  RunTasks(ctx, method.Split(conv, ctx.threads()), [&](int64_t begin, int64_t end, float* scratch) {
    method.Run(conv, ctx.threads(), begin, end, scratch);
  });
}

const float* PackedData(const DenseTensor& packed, int64_t size) {
  SCULL_ENFORCE_EQ(packed.numel(), size, "size of the packed weights");
  return packed.data<float>();
}

void Broadcast(const CPUContext& ctx, simd::BinaryOp op, Shaped a, Shaped b,
               const simd::Activation& activation, float* out, const DDim& dims) {
  const StridedSpace<2> space(dims,
                              {BroadcastStrides(a.dims, dims), BroadcastStrides(b.dims, dims)});
  const int last = space.dims.size() - 1;
  const int64_t columns = space.dims[last], rows = last > 0 ? space.dims[last - 1] : 1;
  const auto operand = [&](int k, const float* data) -> simd::Operand {
    return {data, last > 0 ? space.strides[k][last - 1] : 0, space.strides[k][last] == 0};
  };
  // A piece is whole rows or part of one, small enough to be activated while it is in cache.
  constexpr int64_t kPiece = 4096;
  const int64_t width = std::min(columns, kPiece), height = kPiece / width;
  const int64_t across = simd::CeilDiv(columns, width), down = simd::CeilDiv(rows, height);
  const int64_t pieces = dims.Product() / (rows * columns) * down * across;
  const double cost = static_cast<double>(width * std::min(height, rows)) * kNanosPerElement;
  ctx.ParallelFor(pieces, cost, [&](int64_t begin, int64_t end, int) {
    for (int64_t piece = begin; piece < end; ++piece) {
      const int64_t row = piece / across % down * height, column = piece % across * width;
      const int64_t first = (piece / across / down * rows + row) * columns + column;
      const int64_t h = std::min(height, rows - row), w = std::min(width, columns - column);
      const Offsets<2> at = space.At(first);
      simd::Binary(op, operand(0, a.data + at[0]), operand(1, b.data + at[1]), out + first, h, w);
      if (activation.is_identity()) continue;
      simd::Activate(activation, nullptr, out + first, out + first, h, w, w);
    }
  });
}

void WithEpilogue(const CPUContext& ctx, const DDim& result, fused::EpilogueInputs inputs,
                  const simd::Activation& activation, DenseTensor* out,
                  FunctionRef<void(float*, const simd::Epilogue&)> compute) {
  const auto [bias, slopes, residual] = inputs;
  float* output = ctx.Alloc<float>(out);
  if (!residual || residual->dims() == result) {
    return compute(output,
                   {DataOrNull(bias), DataOrNull(residual), DataOrNull(slopes), activation});
  }
  const Temporary partial(ctx, result);
  compute(partial.data(), {.bias = DataOrNull(bias)});
  Broadcast(ctx, simd::BinaryOp::kAdd, {partial.data(), result}, ShapedOf(*residual), activation,
            output, out->dims());
}

}  // namespace scull::tuned
