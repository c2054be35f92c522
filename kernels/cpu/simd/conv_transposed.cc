// With a stride of s, an output row falls into blocks of s pixels. Block q gets something from the
// input pixels q, q - 1 and so on, as far back as the filter reaches. So the blocks are the rows of
// an ordinary product, whose depth runs over those pixels. There is one group.

#include <algorithm>

#include "kernels/cpu/simd/conv.h"
#include "kernels/cpu/simd/elementwise.h"
#include "kernels/cpu/simd/pack.h"

namespace scull::simd {
namespace {

struct BlockSizes {
  explicit BlockSizes(const Conv& conv)
      : reach((conv.window.width - 1) * conv.window.dilation_x / conv.window.stride_x + 1),
        depth(reach * conv.in_channels),
        columns(conv.window.stride_x * conv.out_channels),
        first(conv.window.pad_left / conv.window.stride_x),
        end(CeilDiv(conv.window.pad_left + conv.window.out_width, conv.window.stride_x)),
        per_task(EvenBlock(std::max<int64_t>(end - first, 1),
                           std::max<int64_t>(8192 / std::max(depth, columns), 96), kRowStep, 1)),
        per_line(CeilDiv(end - first, per_task)) {}

  int64_t reach, depth, columns;  // in input pixels; and the sizes of one filter row's matrix
  int64_t first, end;             // the blocks that the output overlaps
  int64_t per_task, per_line;
};

// A task is a run of blocks in one row of the output.
class Transposed final : public ConvMethod {
 public:
  const char* name() const override { return "transposed"; }

  int64_t PackedSize(const Conv& conv) const override {
    const BlockSizes sizes(conv);
    return conv.window.height * simd::PackedSize(sizes.depth, sizes.columns);
  }

  // The filter is [in_channels, out_channels, height, width].
  void Pack(const Conv& conv, const float* filter, const float* scales,
            float* packed) const override {
    const Window& w = conv.window;
    const BlockSizes sizes(conv);
    const Panels panels(sizes.columns);
    for (int64_t part = 0; part < w.height * panels.count(); ++part) {
      const int64_t ky = part / panels.count(), p = part % panels.count();
      for (int64_t n = panels.start(p); n < panels.start(p + 1); ++n) {
        const int64_t out = n % conv.out_channels;
        float* column = packed + n - panels.start(p);
        for (int64_t back = sizes.reach - 1; back >= 0; --back) {
          const int64_t x = back * w.stride_x + n / conv.out_channels, kx = x / w.dilation_x;
          const bool is_tap = n < sizes.columns && x % w.dilation_x == 0 && kx < w.width;
          for (int64_t in = 0; in < conv.in_channels; ++in, column += panels.width(p)) {
            const int64_t at = ((in * conv.out_channels + out) * w.height + ky) * w.width + kx;
            *column = is_tap ? filter[at] * (scales ? scales[out] : 1) : 0;
          }
        }
      }
      packed += sizes.depth * panels.width(p);
    }
  }

  Tasks Split(const Conv& conv, int) const override {
    const Window& w = conv.window;
    const BlockSizes sizes(conv);
    return {
        w.batch * w.out_height * sizes.per_line,
        2 * CeilDiv(w.height, w.stride_y) * sizes.per_task * sizes.depth * sizes.columns,
        (sizes.per_task + 2) * sizes.columns + (sizes.per_task + sizes.reach) * conv.in_channels};
  }

  void Run(const Conv& conv, int, int64_t begin, int64_t end, float* scratch) const override {
    const Window& w = conv.window;
    const BlockSizes sizes(conv);
    Epilogue epilogue = conv.epilogue;  // for rows that are blocks
    for (const float** per_channel : {&epilogue.bias, &epilogue.slopes}) {
      for (int64_t x = 0; *per_channel && x < w.stride_x; ++x) {
        std::copy_n(*per_channel, conv.out_channels, scratch + x * conv.out_channels);
      }
      if (*per_channel) *per_channel = scratch;
      scratch += sizes.columns;
    }
    const bool tiles_exactly = w.height == w.stride_y && w.dilation_y == 1 && sizes.reach == 1 &&
                               w.pad_top == 0 && w.pad_left == 0 &&
                               w.out_height == w.in_height * w.height &&
                               w.out_width == w.in_width * w.stride_x;
    for (int64_t task = begin; task < end; ++task) {
      const int64_t line = task / sizes.per_line;
      const int64_t first = sizes.first + task % sizes.per_line * sizes.per_task;
      const int64_t count = std::min(sizes.per_task, sizes.end - first);
      if (!tiles_exactly) {
        SumBlocks(conv, sizes, line, first, count, epilogue.bias, scratch);
        continue;
      }
      const int64_t at = (line * w.in_width + first) * sizes.columns;
      Gemm gemm = BlockProduct(conv, sizes, count, line % w.height, conv.output + at);
      gemm.a = conv.input + (line / w.height * w.in_width + first) * conv.in_channels;
      gemm.epilogue = epilogue.At(at, 0);
      Multiply(gemm);
    }
  }

 private:
  static Gemm BlockProduct(const Conv& conv, const BlockSizes& sizes, int64_t count, int64_t ky,
                           float* out) {
    return {.rows = count,
            .depth = sizes.depth,
            .columns = sizes.columns,
            .a_stride = conv.in_channels,
            .b = conv.weights + ky * simd::PackedSize(sizes.depth, sizes.columns),
            .c = out,
            .c_stride = sizes.columns};
  }

  static void SumBlocks(const Conv& conv, const BlockSizes& sizes, int64_t line, int64_t first,
                        int64_t count, const float* bias, float* sums) {
    const Window& w = conv.window;
    float* staged = sums + count * sizes.columns;
    bool has_sums = false;
    for (int64_t ky = 0; ky < w.height; ++ky) {
      const int64_t y = line % w.out_height + w.pad_top - ky * w.dilation_y;
      if (y < 0 || y % w.stride_y != 0 || y / w.stride_y >= w.in_height) continue;
      const int64_t in_line = line / w.out_height * w.in_height + y / w.stride_y;
      Gemm gemm = BlockProduct(conv, sizes, count, ky, sums);
      gemm.a =
          PaddedRun(conv.input + in_line * w.in_width * conv.in_channels, w.in_width,
                    conv.in_channels, first - sizes.reach + 1, count + sizes.reach - 1, staged);
      gemm.epilogue = {.bias = has_sums ? nullptr : bias, .residual = has_sums ? sums : nullptr};
      Multiply(gemm);
      has_sums = true;
    }
    for (int64_t i = 0; !has_sums && i < count * sizes.columns; ++i) {
      sums[i] = bias ? bias[i % sizes.columns] : 0;
    }
    const int64_t left = first * w.stride_x - w.pad_left, x = std::max<int64_t>(left, 0);
    FinishPixels(conv, sums + (x - left) * conv.out_channels, line * w.out_width + x,
                 std::min(left + count * w.stride_x, w.out_width) - x);
  }
};

}  // namespace

const ConvMethod& TransposedConv() {
  static constexpr Transposed kMethod;
  return kMethod;
}

}  // namespace scull::simd
