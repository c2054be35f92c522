#include "kernels/cpu/simd/separable.h"

#include <algorithm>

#include "kernels/cpu/simd/depthwise.h"
#include "kernels/cpu/simd/gemm.h"

namespace scull::simd {
namespace {

// A task is `rows` rows of one output image.
struct Bands {
  Bands(const Separable& block, int threads) {
    const Window& w = block.depthwise->window;
    const int64_t channels = block.depthwise->in_channels;
    // As many rows as fit a part of the L2 cache, but enough pixels to make a good matrix product.
    const int64_t row_size = (w.stride_y * w.in_width + w.out_width) * channels;
    const int64_t preferred = std::max(32768 / row_size, CeilDiv(128, w.out_width));
    rows = EvenBlock(w.out_height, preferred, 1, w.batch % threads == 0 ? 1 : threads);
    per_image = CeilDiv(w.out_height, rows);
    reach = (w.height - 1) * w.dilation_y + 1;
    ring = block.expand ? std::min(w.in_height, (rows - 1) * w.stride_y + reach) : w.in_height;
    ring_size = block.expand ? RoundUp(ring * w.in_width * channels, kMaxLanes) : 0;
  }

  int64_t rows, per_image;
  int64_t reach;            // input rows under one output row
  int64_t ring, ring_size;  // expanded rows that are kept, and their size in floats
};

// Which rows one call covers depends on the worker that came before, and must not change a result.
void Pointwise(const Conv& conv, const float* in, int64_t pixels, float* out,
               const Epilogue& epilogue) {
  Multiply({.rows = pixels,
            .depth = conv.in_channels,
            .columns = conv.out_channels,
            .a = in,
            .a_stride = conv.in_channels,
            .b = conv.weights,
            .c = out,
            .c_stride = conv.out_channels,
            .epilogue = epilogue,
            .rounds_rows_alike = true});
}

class Depthwise final : public ConvMethod {
 public:
  const char* name() const override { return "depthwise"; }

  int64_t PackedSize(const Conv& conv) const override {
    return conv.window.taps() * conv.in_channels;
  }

  void Pack(const Conv& conv, const float* filter, const float* scales,
            float* packed) const override {
    const int64_t taps = conv.window.taps();
    for (int64_t tap = 0; tap < taps; ++tap) {
      for (int64_t c = 0; c < conv.in_channels; ++c) {
        *packed++ = filter[c * taps + tap] * (scales ? scales[c] : 1);
      }
    }
  }

  Tasks Split(const Conv& conv, int threads) const override {
    return simd::Split({.depthwise = &conv}, threads);
  }

  void Run(const Conv& conv, int threads, int64_t begin, int64_t end,
           float* scratch) const override {
    simd::Run({.depthwise = &conv}, threads, begin, end, scratch);
  }
};

}  // namespace

Tasks Split(const Separable& block, int threads) {
  const Bands bands(block, threads);
  const Window& w = block.depthwise->window;
  const int64_t size = bands.rows * w.out_width * block.depthwise->in_channels;
  int64_t depth = 2 * w.taps();
  if (block.expand) depth += block.expand->in_channels * w.stride_y * w.stride_x;
  if (block.project) depth += block.project->out_channels;
  return {w.batch * bands.per_image, 2 * size * depth,
          bands.ring_size + (block.project ? size : 0)};
}

void Run(const Separable& block, int threads, int64_t begin, int64_t end, float* scratch,
         bool resumes) {
  const auto [expand, depthwise, project] = block;
  const Bands bands(block, threads);
  const Window& w = depthwise->window;
  const int64_t in_line = w.in_width * depthwise->in_channels;
  int64_t expanded = 0;  // the rows of this image before it are in the ring, or no longer needed
  if (const int64_t done = begin % bands.per_image * bands.rows; resumes && done > 0) {
    expanded = std::max<int64_t>(0, (done - 1) * w.stride_y - w.pad_top + bands.reach);
  }
  for (int64_t task = begin; task < end; ++task) {
    const int64_t image = task / bands.per_image, first = task % bands.per_image * bands.rows;
    const int64_t last = std::min(first + bands.rows, w.out_height) - 1;
    if (expand) {
      expanded = std::max(first == 0 ? 0 : expanded, first * w.stride_y - w.pad_top);
      const int64_t needed = std::min(w.in_height, last * w.stride_y - w.pad_top + bands.reach);
      while (expanded < needed) {
        const int64_t slot = expanded % bands.ring;
        const int64_t rows = std::min(needed - expanded, bands.ring - slot);
        const int64_t pixel = (image * w.in_height + expanded) * w.in_width;
        Pointwise(*expand, expand->input + pixel * expand->in_channels, rows * w.in_width,
                  scratch + slot * in_line, expand->epilogue);
        expanded += rows;
      }
    }
    const float* input = expand ? scratch : depthwise->input + image * w.in_height * in_line;
    const Conv& final = project ? *project : *depthwise;
    const int64_t at = (image * w.out_height + first) * w.out_width * final.out_channels;
    if (project) {
      float* band = scratch + bands.ring_size;
      DepthwiseRows(*depthwise, input, bands.ring, first, last + 1, band, depthwise->epilogue);
      Pointwise(*project, band, (last + 1 - first) * w.out_width, final.output + at,
                final.epilogue.At(at, 0));
    } else {
      DepthwiseRows(*depthwise, input, bands.ring, first, last + 1, final.output + at,
                    final.epilogue.At(at, 0));
    }
  }
}

const ConvMethod& DepthwiseConv() {
  static constexpr Depthwise kMethod;
  return kMethod;
}

}  // namespace scull::simd
