// A direct convolution finds the levels of a word side by side in a row of the input. A depthwise
// one may not mix channels, so its words hold one channel of the rows under the filter.
#include "kernels/cpu/simd/integer_conv.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "kernels/cpu/simd/gemm.h"

namespace scull::simd {

// Where in the window the word of one step starts.
struct IntegerConv::Tap {
  int64_t plane, y, x, level;
};

// The part of one output image that a task computes.
struct IntegerConv::Rectangle {
  int64_t image, y, x, height, width;
};

// How the output is cut into tasks, and how the input of one is staged.
struct IntegerConv::Layout {
  Layout(const IntegerConv& owner, int threads) {
    const Window& w = owner.conv_.window;
    const int64_t merged = owner.merged_, columns = owner.groups_ * owner.columns_;
    pixel_bytes = owner.pixel_ * (owner.is_depthwise_ ? 4 : owner.format_.level_bytes());
    // With few pixels, threads share the filters, so that each reads only its part of the weights.
    const bool shares_filters = !owner.is_depthwise_ && columns > w.out_pixels();
    parts = shares_filters ? std::min<int64_t>(threads, owner.groups_ * owner.panels_) : 1;

    // A depthwise band is read several times and little else is, so it should fit the L1 cache.
    // A direct one should be large enough to pay for reading the weights.
    const int64_t words_down = CeilDiv(w.height, owner.format_.levels);
    const int64_t pixels =
        owner.is_depthwise_
            ? std::clamp<int64_t>(20480 / (pixel_bytes * words_down * w.stride_x), 48, 1024)
            : std::clamp<int64_t>(262144 / (pixel_bytes * w.stride_y * w.stride_x), 96, 480);
    const int64_t sharers = w.batch % threads == 0 ? 1 : CeilDiv(threads, parts);
    const int64_t step = kRowStep * merged;
    width = std::min(w.out_width, EvenBlock(w.out_width, std::max(pixels, step), step,
                                            w.out_height < sharers ? sharers : 1));
    // The rows of a product are evenly spaced in the output.
    const bool joins_lines = width == w.out_width && width % merged == 0;
    height = joins_lines ? EvenBlock(w.out_height, CeilDiv(pixels, width), 1, sharers) : 1;
    across = CeilDiv(w.out_width, width);
    down = CeilDiv(w.out_height, height);

    row_bytes = ((RoundUp(width, merged) - 1) * w.stride_x + (w.width - 1) * w.dilation_x + 1) *
                pixel_bytes;
    // Rows that a wide dilation steps over are left out.
    const int64_t span = (height - 1) * w.stride_y + 1;
    rows_per_tap = owner.is_depthwise_ ? height : std::min(w.dilation_y, span);
    rows = owner.is_depthwise_ ? words_down * height : (w.height - 1) * rows_per_tap + span;
    starts = RoundUp(height * CeilDiv(width, merged), kRowStep);
    zero_bytes = owner.is_depthwise_ ? RoundUp(row_bytes / 4, 64) : 0;
    table_bytes = RoundUp((starts + owner.steps_) * sizeof(int64_t), 64);
  }

  int64_t pixel_bytes, parts;
  int64_t height, width, down, across;    // of a rectangle, and their number in an image
  int64_t row_bytes, rows, rows_per_tap;  // of a staged plane
  int64_t starts, table_bytes, zero_bytes;
};

IntegerConv::IntegerConv(const Conv& conv)
    : conv_(conv),
      format_(CurrentWordFormat()),
      is_depthwise_(conv.groups > 1 && conv.groups == conv.in_channels &&
                    conv.groups == conv.out_channels),
      planes_(conv.planar_input ? conv.in_channels : 1),
      pixel_(conv.in_channels / planes_),
      groups_(is_depthwise_ ? 1 : conv.groups) {
  Window& w = conv_.window;
  if (w.taps() == 1 && w.stride_y == 1 && w.stride_x == 1 && w.in_height == w.out_height &&
      w.in_width == w.out_width && planes_ == 1) {
    w = {.in_width = w.out_pixels(), .out_width = w.out_pixels()};  // all the pixels as one line
  }
  if (is_depthwise_ && w.stride_x == 1) {  // so that 8, 24 or 40 channels still fill the lanes
    const int64_t to_fill = format_.lanes / std::gcd(format_.lanes, pixel_);
    merged_ = to_fill <= 4 && pixel_ < 8 * format_.lanes ? to_fill : 1;
  }
  columns_ = merged_ * conv.out_channels / groups_;
  vectors_ = CeilDiv(columns_, format_.lanes);
  panels_ = is_depthwise_ ? vectors_ : CeilDiv(vectors_, format_.panel_vectors);

  const bool taps_adjoin = conv.groups == 1 && w.dilation_x == 1;
  runs_across_ = taps_adjoin ? 1 : w.width;
  run_levels_ = taps_adjoin ? w.width * pixel_ : conv.in_channels / conv.groups;
  run_steps_ = CeilDiv(run_levels_, format_.levels);
  const int64_t runs_down = is_depthwise_ ? CeilDiv(w.height, format_.levels) : planes_ * w.height;
  steps_ = runs_down * runs_across_ * run_steps_;
}

IntegerConv::Tap IntegerConv::TapOf(int64_t step) const {
  const int64_t run = step / run_steps_, line = run / runs_across_, height = conv_.window.height;
  return {line / height, line % height, run % runs_across_, step % run_steps_ * format_.levels};
}

// Which weight of a filter meets that level of the tap's word, or -1 if none does.
int64_t IntegerConv::SourceOf(const Tap& tap, int64_t level) const {
  const Window& w = conv_.window;
  if (is_depthwise_) {
    const int64_t y = tap.y * format_.levels + level;
    return y < w.height ? y * w.width + tap.x : -1;
  }
  const int64_t in_run = tap.level + level;
  if (in_run >= run_levels_) return -1;
  return (tap.plane + in_run % pixel_) * w.taps() + tap.y * w.width + tap.x + in_run / pixel_;
}

int64_t IntegerConv::PackedWords() const {
  return groups_ * vectors_ * format_.lanes * (kPanelHeaderRows + steps_);
}

void IntegerConv::Pack(const int8_t* filter, const float* channels, int32_t* packed) const {
  const int64_t filters = conv_.out_channels, levels = format_.levels;
  const int64_t depth = conv_.in_channels / conv_.groups * conv_.window.taps();
  // One filter at a time is copied here, with a zero after it for the levels that meet no weight.
  std::vector<int8_t> weights(depth + 1);
  std::vector<int32_t> sources(steps_ * levels);
  for (int64_t i = 0; i < std::ssize(sources); ++i) {
    const int64_t source = SourceOf(TapOf(i / levels), i % levels);
    sources[i] = static_cast<int32_t>(source < 0 ? depth : source);
  }
  std::fill_n(packed, PackedWords(), 0);
  for (int64_t panel = 0; panel < groups_ * panels_; ++panel) {
    const int64_t first = PanelStart(panel % panels_);
    const int64_t width = PanelStart(panel % panels_ + 1) - first;
    for (int64_t n = 0; n < std::min(width, columns_ - first); ++n) {
      const int64_t channel = (panel / panels_ * columns_ + first + n) % filters;
      std::copy_n(filter + channel * depth, depth, weights.data());
      // This takes back what the offset of the left operand adds.
      packed[n] = format_.zero * std::accumulate(weights.begin(), weights.end(), 0);
      for (int64_t row = 1; row < kPanelHeaderRows; ++row) {
        std::memcpy(packed + row * width + n, channels + (row - 1) * filters + channel, 4);
      }
      int32_t* word = packed + kPanelHeaderRows * width + n;
      for (const int32_t* at = sources.data(); at < sources.data() + sources.size();
           at += levels, word += width) {
        if (levels == 4) {
          const int8_t bytes[] = {weights[at[0]], weights[at[1]], weights[at[2]], weights[at[3]]};
          std::memcpy(word, bytes, 4);
        } else {
          const int16_t shorts[] = {weights[at[0]], weights[at[1]]};
          std::memcpy(word, shorts, 4);
        }
      }
    }
    packed += (kPanelHeaderRows + steps_) * width;
  }
}

namespace {

// The pixels of a staged row: padding, those from the image, and padding again.
struct StagedPixels {
  StagedPixels(const Window& w, int64_t out_x, int64_t count) {
    const int64_t left = out_x * w.stride_x - w.pad_left;
    before = std::clamp<int64_t>(-left, 0, count);
    first = std::clamp<int64_t>(left, 0, w.in_width);
    inside = std::min(count - before, w.in_width - first);
    after = count - before - inside;
  }
  int64_t before, first, inside, after;
};

}  // namespace

void IntegerConv::StageRows(const int8_t* input, const Layout& layout, const Rectangle& part,
                            std::byte* band) const {
  const Window& w = conv_.window;
  const int64_t size = layout.pixel_bytes, pitch = layout.rows_per_tap;
  const auto [before, first, inside, after] = StagedPixels(w, part.x, layout.row_bytes / size);
  for (int64_t plane = part.image * planes_; plane < (part.image + 1) * planes_; ++plane) {
    for (int64_t row = 0; row < layout.rows; ++row, band += layout.row_bytes) {
      const int64_t down = pitch == w.dilation_y ? row : row / pitch * w.dilation_y + row % pitch;
      if (w.height == 1 && down % w.stride_y != 0) continue;  // no window reads it
      const int64_t y = part.y * w.stride_y - w.pad_top + down;
      if (y < 0 || y >= w.in_height) {
        std::memset(band, format_.zero, layout.row_bytes);
        continue;
      }
      std::memset(band, format_.zero, before * size);
      StageLevels(input + ((plane * w.in_height + y) * w.in_width + first) * pixel_,
                  inside * pixel_, band + before * size);
      std::memset(band + (before + inside) * size, format_.zero, after * size);
    }
  }
}

void IntegerConv::StageColumns(const int8_t* input, const Layout& layout, const Rectangle& part,
                               const int8_t* zeros, std::byte* band) const {
  const Window& w = conv_.window;
  const int64_t size = layout.pixel_bytes;
  const auto [before, first, inside, after] = StagedPixels(w, part.x, layout.row_bytes / size);
  for (int64_t tap = 0; tap < w.height; tap += format_.levels) {
    std::byte* row = band;
    for (int64_t out_y = part.y; out_y < part.y + part.height; ++out_y, row += layout.row_bytes) {
      const int8_t* rows[4] = {zeros, zeros, zeros, zeros};
      for (int64_t i = 0; i < std::min(format_.levels, w.height - tap); ++i) {
        const int64_t y = out_y * w.stride_y - w.pad_top + (tap + i) * w.dilation_y;
        if (y < 0 || y >= w.in_height) continue;
        rows[i] = input + ((part.image * w.in_height + y) * w.in_width + first) * pixel_;
      }
      std::memset(row, format_.zero, before * size);
      InterleaveLevels(rows, inside * pixel_, row + before * size);
      std::memset(row + (before + inside) * size, format_.zero, after * size);
    }
    band += layout.rows_per_tap * layout.row_bytes;
  }
}

Tasks IntegerConv::Split(int threads) const {
  const Layout layout(*this, threads);
  constexpr int64_t kEpilogueSteps = 6, kOverRead = 64;
  const int64_t outputs = layout.height * layout.width * conv_.out_channels / layout.parts;
  const int64_t bytes =
      layout.table_bytes + layout.zero_bytes + planes_ * layout.rows * layout.row_bytes + kOverRead;
  return {conv_.window.batch * layout.down * layout.across * layout.parts,
          2 * outputs * (steps_ + kEpilogueSteps), CeilDiv(bytes, sizeof(float))};
}

void IntegerConv::Run(const int8_t* input, const int32_t* packed, const IntegerEpilogue& epilogue,
                      int threads, int64_t begin, int64_t end, float* scratch) const {
  const Window& w = conv_.window;
  const Layout layout(*this, threads);
  auto* starts = reinterpret_cast<int64_t*>(scratch);
  int64_t* offsets = starts + layout.starts;
  int8_t* zeros = reinterpret_cast<int8_t*>(scratch) + layout.table_bytes;
  std::byte* band = reinterpret_cast<std::byte*>(zeros + layout.zero_bytes);
  std::fill_n(zeros, layout.zero_bytes, 0);

  for (int64_t step = 0; step < steps_; step += run_steps_) {
    const Tap tap = TapOf(step);
    const int64_t run = (tap.plane * layout.rows + tap.y * layout.rows_per_tap) * layout.row_bytes +
                        tap.x * w.dilation_x * layout.pixel_bytes;
    for (int64_t i = 0; i < run_steps_; ++i) offsets[step + i] = run + 4 * i;
  }
  const int64_t per_line = CeilDiv(layout.width, merged_);
  const int64_t line_bytes = (is_depthwise_ ? 1 : w.stride_y) * layout.row_bytes;
  std::fill_n(starts, layout.starts, 0);
  for (int64_t y = 0; y < layout.height; ++y) {
    for (int64_t x = 0; x < per_line; ++x) {
      starts[y * per_line + x] = y * line_bytes + x * merged_ * w.stride_x * layout.pixel_bytes;
    }
  }

  const int64_t rectangles = w.batch * layout.down * layout.across, panels = groups_ * panels_;
  for (int64_t task = begin; task < end; ++task) {
    const int64_t share = task / rectangles, line = task % rectangles / layout.across;
    Rectangle part{line / layout.down, line % layout.down * layout.height,
                   task % layout.across * layout.width};
    part.height = std::min(layout.height, w.out_height - part.y);
    part.width = std::min(layout.width, w.out_width - part.x);
    if (is_depthwise_) {
      StageColumns(input, layout, part, zeros, band);
    } else {
      StageRows(input, layout, part, band);
    }
    const int64_t corner =
        ((part.image * w.out_height + part.y) * w.out_width + part.x) * conv_.out_channels;
    IntegerProduct product{.rows = part.height * CeilDiv(part.width, merged_),
                           .steps = steps_,
                           .starts = starts,
                           .offsets = offsets,
                           .is_lanewise = is_depthwise_,
                           .stride = merged_ * conv_.out_channels,
                           .end = corner + part.height * part.width * conv_.out_channels};
    for (int64_t i = panels * share / layout.parts; i < panels * (share + 1) / layout.parts; ++i) {
      const int64_t group = groups_ == 1 ? 0 : i / panels_, panel = i - group * panels_;
      const int64_t first = is_depthwise_ ? panel * format_.lanes : PanelStart(panel);
      const int64_t next = is_depthwise_ ? first + format_.lanes : PanelStart(panel + 1);
      product.columns = std::min(next, columns_) - first;
      product.a = band + (is_depthwise_ ? 4 * first : group * run_levels_ * format_.level_bytes());
      product.panel =
          packed + (group * vectors_ * format_.lanes + first) * (kPanelHeaderRows + steps_);
      product.at = corner + group * columns_ + first;
      Multiply(product, epilogue);
    }
  }
}

}  // namespace scull::simd
