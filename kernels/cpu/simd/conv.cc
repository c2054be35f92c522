#include "kernels/cpu/simd/conv.h"

#include <algorithm>

#include "kernels/cpu/simd/elementwise.h"
#include "kernels/cpu/simd/pack.h"

namespace scull::simd {
namespace {

// Pixels are the rows of A and filters the columns of B. A task is a block of pixels and a range
// of panels, in one group.
class Direct final : public ConvMethod {
 public:
  const char* name() const override { return "direct"; }

  int64_t PackedSize(const Conv& conv) const override {
    return conv.groups * simd::PackedSize(Depth(conv), Columns(conv));
  }

  void Pack(const Conv& conv, const float* filter, const float* scales,
            float* packed) const override {
    const int64_t depth = Depth(conv), columns = Columns(conv);
    for (int64_t group = 0; group < conv.groups; ++group) {
      simd::Pack({filter + group * columns * depth, depth, columns, depth, /*transposed=*/true,
                  conv.window.taps(), scales ? scales + group * columns : nullptr},
                 packed + group * simd::PackedSize(depth, columns));
    }
  }

  Tasks Split(const Conv& conv, int threads) const override {
    const Blocks blocks(conv.window.out_pixels(), Depth(conv), Columns(conv), threads);
    const int64_t table = conv.window.taps() * RoundUp(blocks.rows, kRowStep) * kFloatsPerPointer;
    return {blocks.count() * conv.groups,
            2 * blocks.rows * Depth(conv) * Columns(conv) / blocks.parts,
            IsPointwise(conv.window) ? 0 : table + conv.in_channels};
  }

  void Run(const Conv& conv, int threads, int64_t begin, int64_t end,
           float* scratch) const override {
    const int64_t pixels = conv.window.out_pixels(), depth = Depth(conv), columns = Columns(conv);
    const Blocks blocks(pixels, depth, columns, threads);
    const int64_t group_size = simd::PackedSize(depth, columns);
    const float* const* pieces = nullptr;  // the groups of one block share them
    for (int64_t task = begin; task < end; ++task) {
      const int64_t group = task % conv.groups;
      const auto [row, rows, first_panel, end_panel] = blocks[task / conv.groups];
      const int64_t at = row * conv.out_channels + group * columns;
      const int64_t first_channel = group * (conv.in_channels / conv.groups);
      Gemm gemm{.rows = rows,
                .depth = depth,
                .columns = columns,
                .b = conv.weights + group * group_size,
                .c = conv.output + at,
                .c_stride = conv.out_channels,
                .epilogue = conv.epilogue.At(at, group * columns)};
      if (IsPointwise(conv.window)) {
        gemm.a = conv.input + row * conv.in_channels + first_channel;
        gemm.a_stride = conv.in_channels;
      } else {
        if (task == begin || group == 0) pieces = FindPieces(conv, row, rows, scratch);
        gemm.pieces = pieces;
        gemm.piece_offset = first_channel;
        gemm.piece_count = conv.window.taps();
      }
      Multiply(gemm, first_panel, end_panel);
    }
  }

 private:
  static constexpr int64_t kFloatsPerPointer = sizeof(uintptr_t) / sizeof(float);

  static int64_t Depth(const Conv& conv) {
    return conv.window.taps() * (conv.in_channels / conv.groups);
  }
  static int64_t Columns(const Conv& conv) { return conv.out_channels / conv.groups; }
  static bool IsPointwise(const Window& w) {
    return w.taps() == 1 && w.stride_y == 1 && w.stride_x == 1 && w.in_height == w.out_height &&
           w.in_width == w.out_width;
  }

  // Lists the input pixel under each tap of each output pixel of a block; padding points at zeros.
  static const float* const* FindPieces(const Conv& conv, int64_t first, int64_t count,
                                        float* scratch) {
    const Window& w = conv.window;
    const int64_t pitch = RoundUp(count, kRowStep);
    float* zeros = scratch + w.taps() * pitch * kFloatsPerPointer;
    std::fill_n(zeros, conv.in_channels, 0.0f);
    const float** pieces = reinterpret_cast<const float**>(scratch);
    std::fill_n(pieces, w.taps() * pitch, zeros);
    for (int64_t done = 0; done < count;) {
      const int64_t line = (first + done) / w.out_width, out_x = (first + done) % w.out_width;
      const int64_t run = std::min(count - done, w.out_width - out_x);
      for (int64_t ky = 0; ky < w.height; ++ky) {
        const int64_t y = line % w.out_height * w.stride_y - w.pad_top + ky * w.dilation_y;
        if (y < 0 || y >= w.in_height) continue;
        const float* row =
            conv.input + (line / w.out_height * w.in_height + y) * w.in_width * conv.in_channels;
        for (int64_t kx = 0; kx < w.width; ++kx) {
          const float** piece = pieces + (ky * w.width + kx) * pitch + done;
          int64_t x = out_x * w.stride_x - w.pad_left + kx * w.dilation_x;
          for (int64_t i = 0; i < run; ++i, x += w.stride_x) {
            if (x >= 0 && x < w.in_width) piece[i] = row + x * conv.in_channels;
          }
        }
      }
      done += run;
    }
    return pieces;
  }
};

// A task is one row of the output. It copies the input rows under it, padded, and multiplies them
// where they lie: with three channels, Direct would spend its time following pointers.
class Planar final : public ConvMethod {
 public:
  const char* name() const override { return "planar"; }

  int64_t PackedSize(const Conv& conv) const override {
    return simd::PackedSize(Depth(conv), conv.out_channels);
  }

  void Pack(const Conv& conv, const float* filter, const float* scales,
            float* packed) const override {
    simd::Pack(
        {filter, Depth(conv), conv.out_channels, Depth(conv), /*transposed=*/true, 1, scales},
        packed);
  }

  Tasks Split(const Conv& conv, int) const override {
    const Window& w = conv.window;
    return {w.batch * w.out_height, 2 * w.out_width * Depth(conv) * conv.out_channels,
            Depth(conv) + conv.in_channels * w.height * PaddedWidth(w)};
  }

  void Run(const Conv& conv, int, int64_t begin, int64_t end, float* scratch) const override {
    const Window& w = conv.window;
    const int64_t depth = Depth(conv), pitch = PaddedWidth(w), lines = conv.in_channels * w.height;
    int32_t* offsets = reinterpret_cast<int32_t*>(scratch);
    for (int32_t line = 0, k = 0; line < lines; ++line) {
      for (int32_t x = 0; x < w.width; ++x) offsets[k++] = static_cast<int32_t>(line * pitch + x);
    }
    float* band = scratch + depth;
    std::fill_n(band, lines * pitch, 0.0f);
    const int64_t left = std::min(w.pad_left, pitch), copied = std::min(w.in_width, pitch - left);
    for (int64_t task = begin; task < end; ++task) {
      const int64_t top = task % w.out_height * w.stride_y - w.pad_top;
      const int64_t first_plane = task / w.out_height * conv.in_channels;
      float* to = band + left;
      for (int64_t plane = first_plane; plane < first_plane + conv.in_channels; ++plane) {
        for (int64_t y = top; y < top + w.height; ++y, to += pitch) {
          if (y < 0 || y >= w.in_height) {
            std::fill_n(to, copied, 0.0f);
          } else {
            std::copy_n(conv.input + (plane * w.in_height + y) * w.in_width, copied, to);
          }
        }
      }
      const int64_t at = task * w.out_width * conv.out_channels;
      Multiply({.rows = w.out_width,
                .depth = depth,
                .columns = conv.out_channels,
                .a = band,
                .a_stride = w.stride_x,
                .offsets = offsets,
                .b = conv.weights,
                .c = conv.output + at,
                .c_stride = conv.out_channels,
                .epilogue = conv.epilogue.At(at, 0)});
    }
  }

 private:
  static int64_t Depth(const Conv& conv) { return conv.window.taps() * conv.in_channels; }
  static int64_t PaddedWidth(const Window& w) { return (w.out_width - 1) * w.stride_x + w.width; }
};

}  // namespace

const float* PaddedRun(const float* row, int64_t width, int64_t channels, int64_t first,
                       int64_t count, float* spare) {
  if (first >= 0 && first + count <= width) return row + first * channels;
  std::fill_n(spare, count * channels, 0.0f);
  const int64_t from = std::max<int64_t>(first, 0), to = std::min(first + count, width);
  if (from < to)
    std::copy(row + from * channels, row + to * channels, spare + (from - first) * channels);
  return spare;
}

void FinishPixels(const Conv& conv, float* sums, int64_t first, int64_t count) {
  const int64_t channels = conv.out_channels, at = first * channels;
  const auto [bias, residual, slopes, activation] = conv.epilogue.At(at, 0);
  if (residual) Binary(BinaryOp::kAdd, {sums, 0}, {residual, 0}, sums, 1, count * channels);
  Activate(activation, slopes, sums, conv.output + at, count, channels, channels);
}

const ConvMethod& DirectConv() {
  static constexpr Direct kMethod;
  return kMethod;
}

const ConvMethod& PlanarConv() {
  static constexpr Planar kMethod;
  return kMethod;
}

const ConvMethod& ChooseMethod(const Conv& conv) {
  const Window& w = conv.window;
  if (conv.planar_input) return PlanarConv();
  if (conv.groups > 1 && conv.groups == conv.in_channels && conv.groups == conv.out_channels) {
    return DepthwiseConv();
  }
  const bool steps_by_one = conv.groups == 1 && w.stride_x == 1 && w.dilation_x == 1;
  const int64_t lanes = Panels(2).padded_columns();
  if (steps_by_one && w.width >= 3 && conv.in_channels <= lanes / 2 &&
      conv.out_channels <= lanes / 2) {
    return BandedConv();
  }
  if (steps_by_one && w.height == w.width && w.width % 3 == 0 && w.width <= 9 && w.stride_y == 1 &&
      w.dilation_y == 1 && std::min(conv.in_channels, conv.out_channels) >= kMaxLanes) {
    // Tiles of 4 need a quarter of the multiplications but four times the weights. Wide layers see
    // small images, where reading the weights is what takes the time.
    return WinogradConv(conv.in_channels * conv.out_channels <= 160 * 160 ? 4 : 2);
  }
  return DirectConv();
}

}  // namespace scull::simd
