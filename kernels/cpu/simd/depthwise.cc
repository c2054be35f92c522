#include "kernels/cpu/simd/depthwise.h"

#include <algorithm>

#include "kernels/cpu/simd/elementwise.h"
#include "kernels/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/depthwise.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/vector_inl.h"

HWY_BEFORE_NAMESPACE();
namespace scull::simd::HWY_NAMESPACE {
namespace {

// Neighbouring outputs share their inputs, so a tile of them loads each input once per filter row.
constexpr int kTile = 8;
constexpr int kMaxTiledHeight = 7;
// Tiles are taken a column of them at a time, which finds most of its input in the L1 cache.
constexpr int kBandRows = 8;
// An image up to this size is taken to be in the L2 cache already.
constexpr int64_t kCachedFloats = 65536;
constexpr int64_t kLineBytes = kMaxLanes * sizeof(float);

struct Band {
  struct Row {
    const float* inputs[kMaxTiledHeight];  // under the filter rows that are inside the image
    const float* weights;                  // the first of those filter rows
    int64_t filter_rows;
  } rows[kBandRows];
  int64_t count;
  float* output;
  Epilogue epilogue;
  // Tiles jump about too much for the hardware to prefetch, so each fetches part of the next band.
  uintptr_t ahead;
  int64_t ahead_lines;
};

// Only a tile at the edge checks which of its columns are inside the image.
template <int kWidth, int kStride, bool kAtEdge>
HWY_NOINLINE void ConvolveColumn(const Conv& conv, Band& band, int64_t out_x) {
  constexpr int kSpan = (kTile - 1) * kStride + kWidth;
  const Window& w = conv.window;
  const int64_t channels = conv.in_channels, line = w.out_width * channels;
  const int64_t left = out_x * kStride - w.pad_left;
  const int64_t outputs = kAtEdge ? std::min<int64_t>(kTile, w.out_width - out_x) : kTile;
  uint32_t inside = 0;
  for (int i = 0; kAtEdge && i < kSpan; ++i) {
    inside |= (left + i >= 0 && left + i < w.in_width) << i;
  }
  const auto& [bias, residual, slopes, activation] = band.epilogue;

  for (int64_t next = 0; next < channels; next += kLanes) {
    const int64_t c = std::min(next, channels - kLanes);  // the last vector overlaps its neighbour
    for (int64_t y = 0; y < band.count; ++y) {
      const Band::Row& row = band.rows[y];
      for (int64_t i = 0; i < band.ahead_lines; ++i) Prefetch(band.ahead + i * kLineBytes);
      band.ahead += band.ahead_lines * kLineBytes;
      Vector sums[kTile];
      const Vector start = bias ? Read(bias + c) : Zeros();
      SCULL_UNROLL for (int i = 0; i < kTile; ++i) sums[i] = start;
      const float* weights = row.weights + c;
      for (int64_t ky = 0; ky < row.filter_rows; ++ky) {
        Vector taps[kWidth];
        SCULL_UNROLL for (int kx = 0; kx < kWidth; ++kx) {
          taps[kx] = Read(weights);
          weights += channels;
        }
        const float* input = row.inputs[ky];
        int64_t at = left * channels + c;
        SCULL_UNROLL for (int i = 0; i < kSpan; ++i, at += channels) {
          HideValue(at);
          if (kAtEdge && !(inside >> i & 1)) continue;
          const Vector x = Read(input + at);
          SCULL_UNROLL for (int kx = 0; kx < kWidth; ++kx) {
            const int out = (i - kx) / kStride;
            if (i >= kx && (i - kx) % kStride == 0 && out < kTile) {
              AddProduct(x, taps[kx], sums[out]);
            }
          }
        }
      }
      int64_t at = y * line + out_x * channels + c;
      if (residual) {
        SCULL_UNROLL for (int i = 0; i < kTile; ++i) {
          if (i < outputs) sums[i] = hn::Add(sums[i], Read(residual + at + i * channels));
        }
      }
      ActivateRegisters(activation, sums);
      float* out = band.output;
      SCULL_UNROLL for (int i = 0; i < kTile; ++i, at += channels) {
        HideValue(at);
        if (i < outputs) Write(sums[i], out + at);
      }
    }
  }
}

template <int kWidth, int kStride>
void ConvolveBand(const Conv& conv, Band& band) {
  const Window& w = conv.window;
  for (int64_t x = 0; x < w.out_width; x += kTile) {
    const int64_t left = x * kStride - w.pad_left;
    if (left >= 0 && left + (kTile - 1) * kStride + kWidth <= w.in_width &&
        x + kTile <= w.out_width) {
      ConvolveColumn<kWidth, kStride, false>(conv, band, x);
    } else {
      ConvolveColumn<kWidth, kStride, true>(conv, band, x);
    }
  }
}

// The rows [first, end) of the filter that fall inside the image, when its row 0 is at `top`.
struct FilterRows {
  FilterRows(const Window& w, int64_t out_y)
      : top(out_y * w.stride_y - w.pad_top),
        first(top < 0 ? CeilDiv(-top, w.dilation_y) : 0),
        end(std::min(w.height, CeilDiv(w.in_height - top, w.dilation_y))) {}
  int64_t top, first, end;
};

// Any filter and any number of channels, a pixel at a time.
void ConvolveRow(const Conv& conv, const float* input, int64_t ring, int64_t out_y, float* output,
                 const Epilogue& epilogue) {
  const Window& w = conv.window;
  const int64_t channels = conv.in_channels;
  const FilterRows filter(w, out_y);
  for (int64_t x = 0; x < w.out_width; ++x) {
    for (int64_t c = 0; c < channels; c += kLanes) {
      const int64_t left = channels - c, at = x * channels + c;
      Vector sum = epilogue.bias ? ReadUpTo(epilogue.bias + c, left) : Zeros();
      if (epilogue.residual) sum = hn::Add(sum, ReadUpTo(epilogue.residual + at, left));
      WriteUpTo(sum, output + at, left);
    }
  }
  for (int64_t ky = filter.first; ky < filter.end; ++ky) {
    const float* row = input + (filter.top + ky * w.dilation_y) % ring * w.in_width * channels;
    const float* weights = conv.weights + ky * w.width * channels;
    for (int64_t out_x = 0; out_x < w.out_width; ++out_x) {
      for (int64_t c = 0; c < channels; c += kLanes) {
        const int64_t left = channels - c;
        Vector sum = ReadUpTo(output + out_x * channels + c, left);
        for (int64_t kx = 0; kx < w.width; ++kx) {
          const int64_t x = out_x * w.stride_x - w.pad_left + kx * w.dilation_x;
          if (x < 0 || x >= w.in_width) continue;
          sum = hn::MulAdd(ReadUpTo(row + x * channels + c, left),
                           ReadUpTo(weights + kx * channels + c, left), sum);
        }
        WriteUpTo(sum, output + out_x * channels + c, left);
      }
    }
  }
  Activate(epilogue.activation, epilogue.slopes, output, output, w.out_width, channels, channels);
}

int64_t DepthwiseLanes() { return kLanes; }

void DepthwiseImpl(const Conv& conv, const float* input, int64_t ring, int64_t first, int64_t end,
                   float* output, const Epilogue& epilogue) {
  const Window& w = conv.window;
  const int64_t channels = conv.in_channels, line = w.out_width * channels;
  void (*convolve)(const Conv&, Band&) = nullptr;
  if (channels >= kLanes && w.dilation_x == 1 && w.stride_x <= 2 && w.height <= kMaxTiledHeight) {
    if (w.width == 3) convolve = w.stride_x == 1 ? ConvolveBand<3, 1> : ConvolveBand<3, 2>;
    if (w.width == 5) convolve = w.stride_x == 1 ? ConvolveBand<5, 1> : ConvolveBand<5, 2>;
    if (w.width == 7 && w.stride_x == 1) convolve = ConvolveBand<7, 1>;
  }
  if (!convolve) {
    for (int64_t y = first; y < end; ++y) {
      const int64_t at = (y - first) * line;
      ConvolveRow(conv, input, ring, y, output + at, epilogue.At(at, 0));
    }
    return;
  }
  for (int64_t y = first; y < end; y += kBandRows) {
    Band band;
    band.count = std::min<int64_t>(kBandRows, end - y);
    band.output = output + (y - first) * line;
    band.epilogue = epilogue.At((y - first) * line, 0);
    for (int64_t i = 0; i < band.count; ++i) {
      const FilterRows filter(w, y + i);
      Band::Row& row = band.rows[i];
      row.filter_rows = filter.end - filter.first;
      row.weights = conv.weights + std::min(filter.first, w.height - 1) * w.width * channels;
      for (int64_t ky = filter.first; ky < filter.end; ++ky) {
        const int64_t in_y = filter.top + ky * w.dilation_y;
        row.inputs[ky - filter.first] = input + in_y % ring * w.in_width * channels;
      }
    }
    const int64_t next_row = FilterRows(w, y + band.count - 1).top + w.height;
    const bool far = ring == w.in_height && ring * w.in_width * channels > kCachedFloats;
    band.ahead =
        reinterpret_cast<uintptr_t>(input) + next_row * w.in_width * channels * sizeof(float);
    band.ahead_lines =
        far ? kTile * kLanes / kMaxLanes * w.stride_x * std::min<int64_t>(w.stride_y, 2) : 0;
    convolve(conv, band);
    if (!RunsInRegisters(epilogue.activation)) {
      Activate(epilogue.activation, epilogue.slopes, band.output, band.output,
               band.count * w.out_width, channels, channels);
    }
  }
}

}  // namespace
}  // namespace scull::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scull::simd {

HWY_EXPORT(DepthwiseImpl);
HWY_EXPORT(DepthwiseLanes);

void DepthwiseRows(const Conv& conv, const float* input, int64_t ring, int64_t first, int64_t end,
                   float* output, const Epilogue& epilogue) {
  // Tiles need a whole vector of channels, which a narrower target may still have.
  constexpr decltype(&DepthwiseRows) kWith8 = HWY_CHOOSE_AVX2(DepthwiseImpl);
  constexpr decltype(&DepthwiseRows) kWith4 = HWY_CHOOSE_SSE4(DepthwiseImpl);
  const auto narrower = conv.in_channels >= 8 ? kWith8 : conv.in_channels >= 4 ? kWith4 : nullptr;
  if (narrower && conv.in_channels < HWY_DYNAMIC_DISPATCH(DepthwiseLanes)()) {
    return narrower(conv, input, ring, first, end, output, epilogue);
  }
  HWY_DYNAMIC_DISPATCH(DepthwiseImpl)(conv, input, ring, first, end, output, epilogue);
}

}  // namespace scull::simd
#endif
