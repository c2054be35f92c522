// A few filters would leave most of a vector idle. So each row of the product gives several
// neighbouring pixels, from all the inputs under their windows. Its matrix is banded: it holds the
// filters once for each of those pixels, among zeros.

#include <algorithm>
#include <vector>

#include "kernels/cpu/simd/conv.h"
#include "kernels/cpu/simd/pack.h"

namespace scull::simd {
namespace {

struct BandSizes {
  explicit BandSizes(const Conv& conv)
      : pixels(std::max<int64_t>(Panels(2).padded_columns() / conv.out_channels, 2)),
        run((conv.window.width + pixels - 1) * conv.in_channels),
        depth(conv.window.height * run),
        columns(pixels * conv.out_channels),
        rows(EvenBlock(CeilDiv(conv.window.out_width, pixels), 192, kRowStep, 1)),
        per_line(CeilDiv(conv.window.out_width, rows * pixels)),
        pitch((rows - 1) * pixels * conv.in_channels + run) {}

  int64_t pixels, run;  // of one row of the product; and what it reads of one row of the input
  int64_t depth, columns;
  int64_t rows, per_line, pitch;  // of a task; and what it reads of one row of the input
};

// A task is a part of one row of the output.
class Banded final : public ConvMethod {
 public:
  const char* name() const override { return "banded"; }

  int64_t PackedSize(const Conv& conv) const override {
    const BandSizes sizes(conv);
    return simd::PackedSize(sizes.depth, sizes.columns);
  }

  void Pack(const Conv& conv, const float* filter, const float* scales,
            float* packed) const override {
    const Window& w = conv.window;
    const BandSizes sizes(conv);
    std::vector<float> matrix(sizes.run * sizes.columns);
    for (int64_t y = 0; y < w.height; ++y) {
      for (int64_t n = 0; n < sizes.columns; ++n) {
        const int64_t out = n % conv.out_channels, pixel = n / conv.out_channels;
        for (int64_t i = 0; i < w.width * conv.in_channels; ++i) {
          const int64_t x = i / conv.in_channels, in = i % conv.in_channels;
          matrix[(pixel * conv.in_channels + i) * sizes.columns + n] =
              filter[((out * conv.in_channels + in) * w.height + y) * w.width + x] *
              (scales ? scales[out] : 1);
        }
      }
      simd::Pack({matrix.data(), sizes.run, sizes.columns, sizes.columns},
                 packed + y * simd::PackedSize(sizes.run, sizes.columns));
    }
  }

  Tasks Split(const Conv& conv, int) const override {
    const Window& w = conv.window;
    const BandSizes sizes(conv);
    return {w.batch * w.out_height * sizes.per_line, 2 * sizes.rows * sizes.depth * sizes.columns,
            (sizes.rows + 1) * sizes.columns + sizes.pitch};
  }

  void Run(const Conv& conv, int, int64_t begin, int64_t end, float* scratch) const override {
    const Window& w = conv.window;
    const BandSizes sizes(conv);
    float *bias = scratch, *sums = bias + sizes.columns,
          *staged = sums + sizes.rows * sizes.columns;
    for (int64_t n = 0; n < sizes.columns; ++n) {
      bias[n] = conv.epilogue.bias ? conv.epilogue.bias[n % conv.out_channels] : 0;
    }
    for (int64_t task = begin; task < end; ++task) {
      const int64_t line = task / sizes.per_line;
      const int64_t x = task % sizes.per_line * sizes.rows * sizes.pixels;
      const int64_t count = std::min(sizes.rows * sizes.pixels, w.out_width - x);
      const int64_t rows = CeilDiv(count, sizes.pixels);
      for (int64_t ky = 0; ky < w.height; ++ky) {
        const int64_t y = line % w.out_height * w.stride_y - w.pad_top + ky * w.dilation_y;
        const bool is_inside = y >= 0 && y < w.in_height;
        const int64_t in_line = line / w.out_height * w.in_height + (is_inside ? y : 0);
        Multiply(
            {.rows = rows,
             .depth = sizes.run,
             .columns = sizes.columns,
             .a = PaddedRun(conv.input + in_line * w.in_width * conv.in_channels,
                            is_inside ? w.in_width : 0, conv.in_channels, x - w.pad_left,
                            rows * sizes.pixels + w.width - 1, staged),
             .a_stride = sizes.pixels * conv.in_channels,
             .b = conv.weights + ky * simd::PackedSize(sizes.run, sizes.columns),
             .c = sums,
             .c_stride = sizes.columns,
             .epilogue = {.bias = ky == 0 ? bias : nullptr, .residual = ky == 0 ? nullptr : sums}});
      }
      FinishPixels(conv, sums, line * w.out_width + x, count);
    }
  }
};

}  // namespace

const ConvMethod& BandedConv() {
  static constexpr Banded kMethod;
  return kMethod;
}

}  // namespace scull::simd
