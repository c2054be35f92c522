// Winograd's minimal filtering for 3x3 filters (Lavin and Gray, "Fast Algorithms for Convolutional
// Neural Networks"). A square of inputs of side tile + 2 is transformed so that convolution becomes
// one multiplication per point; across channels, that is one matrix product per point.
// A larger filter is a sum of 3x3 pieces, whose products are added before they are transformed
// back.
#include <algorithm>
#include <vector>

#include "kernels/cpu/simd/conv.h"
#include "kernels/cpu/simd/elementwise.h"
#include "kernels/cpu/simd/pack.h"
#include "kernels/cpu/simd/targets.h"
#include "kernels/cpu/simd/transpose.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/conv_winograd.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/vector_inl.h"

HWY_BEFORE_NAMESPACE();
namespace scull::simd::HWY_NAMESPACE {
namespace {

// The one-dimensional transforms, which are applied to columns and then to rows.

HWY_INLINE void TransformFilter(const Vector (&g)[3], Vector (&out)[4]) {
  const Vector ends = hn::Add(g[0], g[2]);
  out[0] = g[0];
  out[1] = hn::Mul(hn::Add(ends, g[1]), Splat(0.5f));
  out[2] = hn::Mul(hn::Sub(ends, g[1]), Splat(0.5f));
  out[3] = g[2];
}

HWY_INLINE void TransformInput(const Vector (&d)[4], Vector (&out)[4]) {
  out[0] = hn::Sub(d[0], d[2]);
  out[1] = hn::Add(d[1], d[2]);
  out[2] = hn::Sub(d[2], d[1]);
  out[3] = hn::Sub(d[1], d[3]);
}

HWY_INLINE void TransformOutput(const Vector (&m)[4], Vector (&out)[2]) {
  out[0] = hn::Add(hn::Add(m[0], m[1]), m[2]);
  out[1] = hn::Sub(hn::Sub(m[1], m[2]), m[3]);
}

HWY_INLINE void TransformFilter(const Vector (&g)[3], Vector (&out)[6]) {
  const Vector ends = hn::Add(g[0], g[2]);
  const Vector weighted = hn::MulAdd(g[2], Splat(4), g[0]);
  out[0] = hn::Mul(g[0], Splat(0.25f));
  out[1] = hn::Mul(hn::Add(ends, g[1]), Splat(-1.0f / 6));
  out[2] = hn::Mul(hn::Sub(ends, g[1]), Splat(-1.0f / 6));
  out[3] = hn::Mul(hn::MulAdd(g[1], Splat(2), weighted), Splat(1.0f / 24));
  out[4] = hn::Mul(hn::NegMulAdd(g[1], Splat(2), weighted), Splat(1.0f / 24));
  out[5] = g[2];
}

HWY_INLINE void TransformInput(const Vector (&d)[6], Vector (&out)[6]) {
  const Vector two = Splat(2), four = Splat(4);
  const Vector even = hn::Sub(d[4], d[2]), odd = hn::Sub(d[3], d[1]);
  const Vector even4 = hn::NegMulAdd(four, d[2], d[4]), odd4 = hn::NegMulAdd(four, d[1], d[3]);
  out[0] = hn::MulAdd(four, hn::Sub(d[0], d[2]), even);
  out[1] = hn::Add(even4, odd4);
  out[2] = hn::Sub(even4, odd4);
  out[3] = hn::MulAdd(two, odd, even);
  out[4] = hn::NegMulAdd(two, odd, even);
  out[5] = hn::NegMulAdd(four, odd, hn::Sub(d[5], d[3]));
}

HWY_INLINE void TransformOutput(const Vector (&m)[6], Vector (&out)[4]) {
  const Vector sum12 = hn::Add(m[1], m[2]), gap12 = hn::Sub(m[1], m[2]);
  const Vector sum34 = hn::Add(m[3], m[4]), gap34 = hn::Sub(m[3], m[4]);
  out[0] = hn::Add(hn::Add(m[0], sum12), sum34);
  out[1] = hn::MulAdd(Splat(2), gap34, gap12);
  out[2] = hn::MulAdd(Splat(4), sum34, sum12);
  out[3] = hn::Add(hn::MulAdd(Splat(8), gap34, gap12), m[5]);
}

// Writes one packed [in_channels, out_channels] matrix for each point.
template <int kTile>
void PackFilters(const Conv& conv, const float* filter, const float* scales, float* packed) {
  constexpr int kSide = kTile + 2;
  const Panels panels(conv.out_channels, kLanes);
  const int64_t depth = conv.in_channels, matrix = depth * panels.padded_columns();
  // A few channels at a time, so that each matrix is written in long runs.
  constexpr int64_t kBatch = 8, kPitch = 3 * kLanes;
  for (int64_t p = 0; p < panels.count(); ++p) {
    const int64_t start = panels.start(p), width = panels.width(p);
    const int64_t used = std::min(width, conv.out_channels - start);
    HWY_ALIGN float taps[kBatch * 9 * kPitch] = {};
    for (int64_t first = 0; first < depth; first += kBatch) {
      const int64_t count = std::min(kBatch, depth - first);
      Transpose(filter + (start * depth + first) * 9, used, count * 9, depth * 9, taps, kPitch);
      HWY_ALIGN float points[kSide * kSide][kBatch * kPitch];
      for (int64_t c = 0; c < count; ++c) {
        for (int64_t n = 0; n < width; n += kLanes) {
          const Vector scale = scales ? ReadUpTo(scales + start + n, used - n) : Splat(1);
          Vector half[3][kSide];
          SCULL_UNROLL for (int x = 0; x < 3; ++x) {
            Vector column[3];
            SCULL_UNROLL for (int y = 0; y < 3; ++y) {
              column[y] = hn::Mul(Read(taps + (c * 9 + y * 3 + x) * kPitch + n), scale);
            }
            TransformFilter(column, half[x]);
          }
          for (int y = 0; y < kSide; ++y) {
            Vector row[kSide];
            TransformFilter({half[0][y], half[1][y], half[2][y]}, row);
            SCULL_UNROLL for (int x = 0; x < kSide; ++x) {
              Write(row[x], points[y * kSide + x] + c * width + n);
            }
          }
        }
      }
      for (int i = 0; i < kSide * kSide; ++i) {
        std::copy_n(points[i], count * width, packed + i * matrix + start * depth + first * width);
      }
    }
  }
}

struct TilePosition {
  int64_t image, y, x;  // of its first output
};

// Writes the tile's point i to out[i * point_stride], all channels.
template <int kTile>
HWY_NOINLINE void ScatterInput(const Conv& conv, TilePosition tile, const float* zeros, float* out,
                               int64_t point_stride) {
  constexpr int kSide = kTile + 2;
  const Window& w = conv.window;
  const int64_t channels = conv.in_channels;
  const float* pixels[kSide][kSide];
  for (int i = 0; i < kSide; ++i) {
    const int64_t y = tile.y - w.pad_top + i, line = (tile.image * w.in_height + y) * w.in_width;
    SCULL_UNROLL for (int j = 0; j < kSide; ++j) {
      const int64_t x = tile.x - w.pad_left + j;
      const bool inside = y >= 0 && y < w.in_height && x >= 0 && x < w.in_width;
      pixels[i][j] = inside ? conv.input + (line + x) * channels : zeros;
    }
  }
  for (int64_t next = 0; next < channels; next += kLanes) {
    const int64_t c = std::min(next, channels - kLanes);  // the last vector overlaps its neighbour
    // The next tile's columns. These are too many streams for the hardware to follow.
    SCULL_UNROLL for (int y = 0; y < kSide; ++y) {
      const uintptr_t ahead =
          reinterpret_cast<uintptr_t>(pixels[y][kSide - 1] + channels + c * kTile);
      for (int64_t i = 0; i < kTile * kLanes; i += kMaxLanes) Prefetch(ahead + i * sizeof(float));
    }
    Vector half[kSide][kSide];
    SCULL_UNROLL for (int x = 0; x < kSide; ++x) {
      Vector column[kSide];
      SCULL_UNROLL for (int y = 0; y < kSide; ++y) column[y] = Read(pixels[y][x] + c);
      TransformInput(column, half[x]);
    }
    float* to = out + c;
    SCULL_UNROLL for (int y = 0; y < kSide; ++y) {
      Vector row[kSide], points[kSide];
      SCULL_UNROLL for (int x = 0; x < kSide; ++x) row[x] = half[x][y];
      TransformInput(row, points);
      SCULL_UNROLL for (int x = 0; x < kSide; ++x, to += point_stride) Write(points[x], to);
    }
  }
}

template <int kTile>
HWY_NOINLINE void GatherOutput(const Conv& conv, TilePosition tile, const float* products,
                               int64_t point_stride, int64_t first_channel, int64_t end_channel) {
  constexpr int kSide = kTile + 2;
  const Window& w = conv.window;
  const auto& [bias, residual, slopes, activation] = conv.epilogue;
  const int64_t channels = conv.out_channels, line = w.out_width * channels;
  const int64_t height = std::min<int64_t>(kTile, w.out_height - tile.y);
  const int64_t width = std::min<int64_t>(kTile, w.out_width - tile.x);
  const int64_t corner = (tile.image * w.out_height + tile.y) * line + tile.x * channels;
  for (int64_t next = first_channel; next < end_channel; next += kLanes) {
    const int64_t c = std::min(next, end_channel - kLanes);
    Vector half[kSide][kTile];
    SCULL_UNROLL for (int x = 0; x < kSide; ++x) {
      Vector column[kSide];
      SCULL_UNROLL for (int y = 0; y < kSide; ++y) {
        column[y] = Read(products + (y * kSide + x) * point_stride + c);
      }
      TransformOutput(column, half[x]);
    }
    const Vector offset = bias ? Read(bias + c) : Zeros();
    for (int64_t y = 0; y < height; ++y) {
      Vector row[kSide], out[kTile];
      SCULL_UNROLL for (int x = 0; x < kSide; ++x) row[x] = half[x][y];
      TransformOutput(row, out);
      const int64_t at = corner + y * line + c;
      SCULL_UNROLL for (int x = 0; x < kTile; ++x) {
        out[x] = hn::Add(out[x], offset);
        if (residual && x < width) out[x] = hn::Add(out[x], Read(residual + at + x * channels));
      }
      ActivateRegisters(activation, out);
      SCULL_UNROLL for (int x = 0; x < kTile; ++x) {
        if (x < width) Write(out[x], conv.output + at + x * channels);
      }
    }
  }
  for (int64_t y = 0; y < height && !RunsInRegisters(activation); ++y) {
    float* out = conv.output + corner + y * line + first_channel;
    Activate(activation, conv.epilogue.At(0, first_channel).slopes, out, out, width,
             end_channel - first_channel, channels);
  }
}

// An image up to this size is taken to be in the L3 cache.
constexpr int64_t kCachedFloats = 1 << 19;

// Fetches one of the input rows that a tile does not share with the tile above it.
template <int kTile>
HWY_INLINE void PrefetchTileRow(const Conv& conv, TilePosition tile, int64_t row) {
  const Window& w = conv.window;
  const int64_t y = tile.image * w.in_height + tile.y - w.pad_top + 2 + row;
  const uintptr_t start = reinterpret_cast<uintptr_t>(conv.input) +
                          (y * w.in_width + tile.x) * conv.in_channels * sizeof(float);
  for (int64_t i = 0; i < kTile * conv.in_channels; i += kMaxLanes) {
    Prefetch(start + i * sizeof(float));
  }
}

// The distance between the matrices of two points. An odd number of cache lines keeps the points
// of one tile in different cache sets.
constexpr int64_t PointStride(int64_t tiles, int64_t channels) {
  return RoundUp(tiles * channels, 2 * kMaxLanes) + kMaxLanes;
}

template <int kTile>
void ConvolveTiles(const Conv& conv, const Blocks::Block& block, float* scratch) {
  const auto [first, count, first_panel, end_panel] = block;
  constexpr int kPoints = (kTile + 2) * (kTile + 2);
  const Window& w = conv.window;
  const int64_t across = CeilDiv(w.out_width, kTile), down = CeilDiv(w.out_height, kTile);
  const auto position = [&](int64_t i) -> TilePosition {
    return {i / across / down, i / across % down * kTile, i % across * kTile};
  };
  const int64_t in_stride = PointStride(count, conv.in_channels);
  const int64_t out_stride = PointStride(count, conv.out_channels);
  const int64_t pieces = w.taps() / 9;
  // With one piece, a point's products overwrite the inputs of the points before it, which are
  // still in cache.
  const int64_t overlap = pieces == 1 ? std::min(in_stride, out_stride) : 0;
  float* products = scratch;
  float* inputs = scratch + out_stride + (kPoints - 1) * (out_stride - overlap);
  float* zeros = inputs + kPoints * in_stride;
  std::fill_n(zeros, conv.in_channels, 0.0f);

  const bool is_large = pieces == 1 && w.in_height * w.in_width * conv.in_channels > kCachedFloats;
  const int64_t matrix = PackedSize(conv.in_channels, conv.out_channels);
  const Panels panels(conv.out_channels, kLanes);
  const int64_t first_channel = panels.start(first_panel);
  const int64_t end_channel = std::min(panels.start(end_panel), conv.out_channels);
  for (int64_t piece = 0; piece < pieces; ++piece) {
    for (int64_t i = 0; i < count; ++i) {
      TilePosition tile = position(first + i);
      tile.y += piece * 3 / w.width * 3;
      tile.x += piece * 3 % w.width;
      ScatterInput<kTile>(conv, tile, zeros, inputs + i * conv.in_channels, in_stride);
    }
    for (int point = 0; point < kPoints; ++point) {
      // The products leave memory idle, so the next block's input is fetched between them.
      for (int64_t i = point; i < count * kTile && is_large; i += kPoints) {
        PrefetchTileRow<kTile>(conv, position(first + count + i % count), i / count);
      }
      const int64_t index = piece * kPoints + point;
      float* sums = products + point * out_stride;
      Multiply({.rows = count,
                .depth = conv.in_channels,
                .columns = conv.out_channels,
                .a = inputs + point * in_stride,
                .a_stride = conv.in_channels,
                .b = conv.weights + index * matrix,
                .next_b = conv.weights + (index + 1) % (pieces * kPoints) * matrix +
                          first_channel * conv.in_channels,
                .c = sums,
                .c_stride = conv.out_channels,
                .epilogue = {.residual = piece > 0 ? sums : nullptr}},
               first_panel, end_panel);
    }
  }
  for (int64_t i = 0; i < count; ++i) {
    GatherOutput<kTile>(conv, position(first + i), products + i * conv.out_channels, out_stride,
                        first_channel, end_channel);
  }
}

void PackImpl(int tile, const Conv& conv, const float* filter, const float* scales, float* packed) {
  (tile == 4 ? PackFilters<4> : PackFilters<2>)(conv, filter, scales, packed);
}

void ConvolveImpl(int tile, const Conv& conv, const Blocks::Block& block, float* scratch) {
  (tile == 4 ? ConvolveTiles<4> : ConvolveTiles<2>)(conv, block, scratch);
}

}  // namespace
}  // namespace scull::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scull::simd {
namespace {

HWY_EXPORT(PackImpl);
HWY_EXPORT(ConvolveImpl);

// A task is a block of tiles, taken through all three stages while it is in cache.
class Winograd final : public ConvMethod {
 public:
  constexpr explicit Winograd(int tile) : tile_(tile), points_((tile + 2) * (tile + 2)) {}

  const char* name() const override { return tile_ == 4 ? "winograd4" : "winograd2"; }

  int64_t PackedSize(const Conv& conv) const override {
    return Pieces(conv) * points_ * simd::PackedSize(conv.in_channels, conv.out_channels);
  }

  void Pack(const Conv& conv, const float* filter, const float* scales,
            float* packed) const override {
    const int64_t side = conv.window.width, pieces = Pieces(conv);
    std::vector<float> part(pieces > 1 ? conv.out_channels * conv.in_channels * 9 : 0);
    for (int64_t piece = 0; piece < pieces; ++piece, packed += PackedSize(conv) / pieces) {
      const float* corner = filter + piece * 3 / side * 3 * side + piece * 3 % side;
      for (int64_t row = 0; row < std::ssize(part) / 3; ++row) {
        std::copy_n(corner + (row / 3 * side + row % 3) * side, 3, part.data() + 3 * row);
      }
      HWY_DYNAMIC_DISPATCH(PackImpl)(tile_, conv, pieces > 1 ? part.data() : filter, scales,
                                     packed);
    }
  }

  Tasks Split(const Conv& conv, int threads) const override {
    const Blocks blocks = BlocksOf(conv, threads);
    const int64_t block = blocks.rows, widest = std::max(conv.in_channels, conv.out_channels);
    return {
        blocks.count(),
        2 * block * Pieces(conv) * points_ * conv.in_channels * conv.out_channels / blocks.parts,
        (Pieces(conv) > 1 ? 2 * points_ : points_ + 1) * (block * widest + 3 * kMaxLanes) +
            conv.in_channels};
  }

  void Run(const Conv& conv, int threads, int64_t begin, int64_t end,
           float* scratch) const override {
    const Blocks blocks = BlocksOf(conv, threads);
    for (int64_t task = begin; task < end; ++task) {
      HWY_DYNAMIC_DISPATCH(ConvolveImpl)(tile_, conv, blocks[task], scratch);
    }
  }

 private:
  static int64_t Pieces(const Conv& conv) { return conv.window.taps() / 9; }

  int64_t Tiles(const Window& w) const {
    return w.batch * CeilDiv(w.out_height, tile_) * CeilDiv(w.out_width, tile_);
  }

  // Every block reads all of its weights, so larger weights want larger blocks. With few tiles,
  // threads share the filters instead, though each must then transform the same input.
  Blocks BlocksOf(const Conv& conv, int threads) const {
    Blocks blocks(Tiles(conv.window), conv.in_channels, conv.out_channels, threads);
    const bool small = conv.in_channels * conv.out_channels <= 64 * 64;
    const int64_t fewest_tiles = small ? 8 : conv.out_channels < 256 ? 24 : 64;
    blocks.parts =
        std::clamp<int64_t>(threads / CeilDiv(blocks.total_rows, fewest_tiles), 1, blocks.panels);
    blocks.rows = EvenBlock(blocks.total_rows, small ? 24 : 64, 4,
                            std::max<int64_t>(threads / blocks.parts, 1));
    blocks.row_blocks = CeilDiv(blocks.total_rows, blocks.rows);
    return blocks;
  }

  int tile_, points_;
};

}  // namespace

const ConvMethod& WinogradConv(int tile) {
  static constexpr Winograd kSmall(2), kLarge(4);
  return tile == 4 ? kLarge : kSmall;
}

}  // namespace scull::simd
#endif
