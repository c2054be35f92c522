// Winograd's minimal filtering (Lavin and Gray), which makes 4x4 outputs of a 6x6 tile with a
// quarter of the multiplications. Across channels, each of the 36 points is one matrix product.

#include "kernels/common/device/fused/conv_methods.h"
#include "kernels/common/device/product.h"

namespace scull {
namespace {

constexpr int kTile = 4, kSide = kTile + 2;

// The one-dimensional transforms.

struct FilterTransform {
  SCULL_DEVICE Lanes<kSide> operator()(const Lanes<3>& g) const {
    const float ends = g[0] + g[2], weighted = g[0] / 24 + g[2] / 6;
    return {g[0] / 4,
            -(ends + g[1]) / 6,
            -(ends - g[1]) / 6,
            weighted + g[1] / 12,
            weighted - g[1] / 12,
            g[2]};
  }
};

struct InputTransform {
  SCULL_DEVICE Lanes<kSide> operator()(const Lanes<kSide>& d) const {
    const float even = d[4] - 4 * d[2], odd = d[3] - 4 * d[1];
    const float near_even = d[4] - d[2], near_odd = 2 * (d[3] - d[1]);
    return {4 * d[0] - 5 * d[2] + d[4], even + odd,           even - odd,
            near_even + near_odd,       near_even - near_odd, 4 * d[1] - 5 * d[3] + d[5]};
  }
};

struct OutputTransform {
  SCULL_DEVICE Lanes<kTile> operator()(const Lanes<kSide>& m) const {
    const float sum = m[1] + m[2], far_sum = m[3] + m[4], gap = m[1] - m[2], far_gap = m[3] - m[4];
    return {m[0] + sum + far_sum, gap + 2 * far_gap, sum + 4 * far_sum, gap + 8 * far_gap + m[5]};
  }
};

// Transforms the rows of the square that `read(y, x)` gives, and then its columns. The loops are
// unrolled, so that the square stays in registers.
template <int kFrom, int kTo, typename Transform, typename Read, typename Write>
SCULL_DEVICE void TransformSquare(Transform transform, const Read& read, const Write& write) {
  std::array<Lanes<kTo>, kFrom> rows;
  SCULL_UNROLL
  for (int y = 0; y < kFrom; ++y) {
    Lanes<kFrom> row;
    SCULL_UNROLL
    for (int x = 0; x < kFrom; ++x) row[x] = read(y, x);
    rows[y] = transform(row);
  }
  SCULL_UNROLL
  for (int x = 0; x < kTo; ++x) {
    Lanes<kFrom> column;
    for (int y = 0; y < kFrom; ++y) column[y] = rows[y][x];
    const Lanes<kTo> result = transform(column);
    SCULL_UNROLL
    for (int y = 0; y < kTo; ++y) write(y, x, result[y]);
  }
}

// Points are stored as [point][tile][channel], and a thread takes one channel of one tile.
struct Tiling {
  explicit Tiling(const Image& out)
      : rows((out.size[kHeight] - 1) / kTile + 1),
        columns((out.size[kWidth] - 1) / kTile + 1),
        count(out.batch * rows * columns) {}

  int64_t rows, columns, count;
};

struct TileToPoints {
  SCULL_DEVICE void operator()(int64_t i) const {
    const Image& in = conv.in;
    const PixelChannel at(i, tiles.rows, tiles.columns, in.channels);
    const int64_t top = conv.window[kHeight].Start(at.y * kTile);
    const int64_t left = conv.window[kWidth].Start(at.x * kTile);
    const int64_t corner = in.Offset(at.n, at.channel, 0, top, left);
    const auto read = [&](int y, int x) {
      const bool is_inside =
          top + y >= 0 && top + y < in.size[kHeight] && left + x >= 0 && left + x < in.size[kWidth];
      return is_inside ? input[corner + (y * in.size[kWidth] + x) * in.channels] : 0;
    };
    const auto write = [&](int y, int x, float value) {
      points[(y * kSide + x) * tiles.count * in.channels + i] = value;
    };
    TransformSquare<kSide, kSide>(InputTransform(), read, write);
  }

  ConvSpec conv;
  Tiling tiles;
  const float* input;
  float* points;
};

struct PointsToTile {
  SCULL_DEVICE void operator()(int64_t i) const {
    const PixelChannel at(i, tiles.rows, tiles.columns, out.channels);
    const int64_t top = at.y * kTile, left = at.x * kTile;
    const int64_t corner = out.Offset(at.n, at.channel, 0, top, left);
    const auto read = [&](int y, int x) {
      return points[(y * kSide + x) * tiles.count * out.channels + i];
    };
    const auto write = [&](int y, int x, float value) {
      if (top + y >= out.size[kHeight] || left + x >= out.size[kWidth]) return;
      const int64_t target = corner + (y * out.size[kWidth] + x) * out.channels;
      output[target] = epilogue.Apply<1>({value}, target, at.channel)[0];
    };
    TransformSquare<kSide, kTile>(OutputTransform(), read, write);
  }

  Image out;
  Tiling tiles;
  Epilogue epilogue;
  const float* points;
  float* output;
};

// As [point][in][out].
struct FilterToPoints {
  SCULL_DEVICE void operator()(int64_t i) const {
    const int64_t out = i % outs, first = (out * ins + i / outs) * 9;
    const float scale = scales ? scales[out] : 1;
    const auto read = [&](int y, int x) { return scale * filter[first + 3 * y + x]; };
    const auto write = [&](int y, int x, float value) {
      points.Set((y * kSide + x) * ins * outs + i, value);
    };
    TransformSquare<3, kSide>(FilterTransform(), read, write);
  }

  int64_t outs, ins;
  Floats filter, scales;
  FloatOutput points;
};

}  // namespace

void PackForWinograd(const PlaceContext& ctx, Floats filter, Floats scales, int64_t outs,
                     int64_t ins, FloatOutput packed) {
  ctx.Launch(outs * ins, FilterToPoints{outs, ins, filter, scales, packed});
}

void ConvolveByWinograd(const PlaceContext& ctx, const ConvJob& job) {
  const Tiling tiles(job.conv.out);
  const int64_t ins = job.conv.in.channels, outs = job.conv.out.channels;
  DenseTensor before(DataType::kFloat32, {kWinogradPoints, tiles.count, ins});
  DenseTensor after(DataType::kFloat32, {kWinogradPoints, tiles.count, outs});
  ctx.Launch(tiles.count * ins,
             TileToPoints{job.conv, tiles, static_cast<const float*>(job.input.data()),
                          ctx.Alloc<float>(&before)});
  Multiply(ctx, {kWinogradPoints,
                 tiles.count,
                 ins,
                 outs,
                 1,
                 {Floats(before), ins, tiles.count * ins},
                 {job.filter, outs, ins * outs},
                 FloatOutput(ctx, &after)});
  ctx.Launch(tiles.count * outs,
             PointsToTile{job.conv.out, tiles, job.epilogue, after.data<float>(),
                          static_cast<float*>(job.output.data())});
}

}  // namespace scull
