// The integer routines against their definitions, on awkward sizes and extreme levels.
#include "kernels/cpu/simd/integer_conv.h"
#include "ops/fused/integer.h"
#include "tests/kernels/simd_testing.h"

namespace scull::testing {
namespace {

using simd::Conv;
using simd::Rounding;
using simd::Window;

template <typename Body>
void ForEachInnerStep(const Body& body) {
  for (const bool forbids : {true, false}) {
    INFO("dot products forbidden: " << forbids);
    simd::ForbidDotProductsForTest(forbids);
    ForEachTarget(body);
  }
}

double LevelOf(const Rounding& rounding, double x) {
  const double exact = std::clamp<double>(x * rounding.factor, rounding.lowest, rounding.highest);
  return rounding.ties_to_even ? std::nearbyint(exact) : std::round(exact);
}

std::vector<int8_t> Levels(Dice& dice, int64_t count, int low, int high) {
  std::vector<int8_t> levels(count);
  for (int8_t& level : levels) level = static_cast<int8_t>(dice.Between(low, high));
  return levels;
}

std::vector<int64_t> Sums(const Conv& conv, const int8_t* input, const int8_t* filter) {
  const Window& w = conv.window;
  const int64_t ins = conv.in_channels / conv.groups, outs = conv.out_channels / conv.groups;
  const int64_t plane = w.in_height * w.in_width;
  std::vector<int64_t> sums(w.out_pixels() * conv.out_channels);
  for (int64_t i = 0; i < std::ssize(sums); ++i) {
    const int64_t o = i % conv.out_channels, pixel = i / conv.out_channels;
    const int8_t* image = input + pixel / w.out_width / w.out_height * plane * conv.in_channels;
    for (int64_t tap = 0; tap < w.taps(); ++tap) {
      const int64_t y = pixel / w.out_width % w.out_height * w.stride_y - w.pad_top +
                        tap / w.width * w.dilation_y;
      const int64_t x =
          pixel % w.out_width * w.stride_x - w.pad_left + tap % w.width * w.dilation_x;
      if (y < 0 || y >= w.in_height || x < 0 || x >= w.in_width) continue;
      for (int64_t c = 0; c < ins; ++c) {
        const int64_t in = o / outs * ins + c, at = y * w.in_width + x;
        sums[i] += image[conv.planar_input ? in * plane + at : at * conv.in_channels + in] *
                   filter[(o * ins + c) * w.taps() + tap];
      }
    }
  }
  return sums;
}

// Runs the later tasks first, as another thread might. Levels come back as floats.
std::vector<float> Convolve(const Conv& shape, const int8_t* input, const int8_t* filter,
                            const std::vector<float>& table, simd::IntegerEpilogue epilogue,
                            bool writes_levels, int threads) {
  const simd::IntegerConv conv(shape);
  std::vector<int32_t> packed(conv.PackedWords());
  Conv filter_only = shape;
  filter_only.window = {.height = shape.window.height,
                        .width = shape.window.width,
                        .stride_y = shape.window.stride_y,
                        .stride_x = shape.window.stride_x,
                        .dilation_y = shape.window.dilation_y,
                        .dilation_x = shape.window.dilation_x};
  simd::IntegerConv(filter_only).Pack(filter, table.data(), packed.data());

  const int64_t size = shape.window.out_pixels() * shape.out_channels;
  Guarded reals(size);
  std::vector<int8_t> levels(size + 64, 99);
  epilogue.output = writes_levels ? nullptr : reals.data();
  epilogue.output_levels = writes_levels ? levels.data() : nullptr;
  const simd::Tasks tasks = conv.Split(threads);
  for (const auto [begin, end] :
       {std::array{tasks.count / 2, tasks.count}, std::array{int64_t{0}, tasks.count / 2}}) {
    conv.Run(input, packed.data(), epilogue, threads, begin, end, Guarded(tasks.scratch).data());
  }
  CHECK(std::count(levels.begin() + size, levels.end(), 99) == 64);
  if (writes_levels) return {levels.begin(), levels.begin() + size};
  return {reals.data(), reals.data() + size};
}

// Every number is a small multiple of a power of two, so that the arithmetic is exact and ties are
// common. Only an activation that is not a clip rounds, and then nothing is quantised after it.
void CheckLayer(Dice& dice, const Conv& shape) {
  const Window& w = shape.window;
  const int64_t filters = shape.out_channels, size = w.out_pixels() * filters;
  const int64_t depth = shape.in_channels / shape.groups * w.taps();
  const auto input =
      Levels(dice, w.batch * w.in_height * w.in_width * shape.in_channels, -128, 127);
  const auto filter = Levels(dice, filters * depth, -127, 127);
  const auto residual_levels = Levels(dice, size, -128, 127);
  const std::vector<float> residual(residual_levels.begin(), residual_levels.end());
  std::vector<float> table(fused::kChannelRows * filters);
  const auto entry = [&](int row, int64_t c) -> float& { return table[row * filters + c]; };
  for (int64_t c = 0; c < filters; ++c) {
    entry(fused::kScale, c) = std::ldexp(1.0F, -dice.Between(8, 10));
    entry(fused::kBias, c) = dice.Between(-8, 8);
    entry(fused::kSecondScale, c) = dice.Between(-4, 4) / 4.0F;
    entry(fused::kSecondBias, c) = dice.Between(-8, 8) / 2.0F;
    entry(fused::kSlope, c) = dice.Between(0, 4) / 4.0F;
  }
  const auto some_rounding = [&](float step) {
    const bool even = dice.Between(0, 1);
    return dice.Between(0, 1) ? Rounding{}
                              : Rounding{1 / step, even ? -128.F : -127.F, 127, even, step};
  };
  const bool clips = dice.Between(0, 2) > 0;
  const Rounding first = some_rounding(0.5F), second = some_rounding(1);
  const Rounding last = clips ? some_rounding(2) : Rounding{};
  const bool writes_levels = last && dice.Between(0, 2) > 0;
  const int64_t adds = dice.Between(0, 2);
  const simd::IntegerEpilogue epilogue{
      .first = simd::QuickRounding(first),
      .second = simd::QuickRounding(second),
      .last = simd::QuickRounding(last),
      .activation = clips ? simd::Activation{simd::ActivationKind::kClip, -90, 200}
                          : SomeActivation(dice.Between(0, 99)),
      .residual_step = 0.25F,
      .residual = adds == 1 ? residual.data() : nullptr,
      .residual_levels = adds == 2 ? residual_levels.data() : nullptr};

  const std::vector<int64_t> sums = Sums(shape, input.data(), filter.data());
  std::vector<double> want(size);
  for (int64_t i = 0; i < size; ++i) {
    const int64_t c = i % filters;
    double x = static_cast<double>(sums[i]) * entry(fused::kScale, c) + entry(fused::kBias, c);
    if (first) x = LevelOf(first, x) * entry(fused::kSecondScale, c) + entry(fused::kSecondBias, c);
    x += adds == 0 ? 0 : residual[i] * (adds == 2 ? 0.25 : 1);
    if (second) x = LevelOf(second, x) * second.step;
    x = Activated(epilogue.activation, x, entry(fused::kSlope, c));
    want[i] = last ? LevelOf(last, x) * (writes_levels ? 1 : last.step) : x;
  }
  const int threads = dice.Between(1, 5);
  ForEachInnerStep([&] {
    const auto got =
        Convolve(shape, input.data(), filter.data(), table, epilogue, writes_levels, threads);
    CheckClose(got.data(), want, clips ? 0 : 1e-5);
  });
}

TEST_CASE("integer pointwise convolution, for every number of columns and remainder of rows") {
  Dice dice;
  for (int64_t columns = 1; columns <= 116; ++columns) {
    CAPTURE(columns);
    const int64_t rows = columns % 29 + 1;
    CheckLayer(dice, {{1, 1, rows, 1, rows}, dice.Between(1, 21), columns});
  }
  CheckLayer(dice, {{2, 19, 33, 19, 33}, 5, 9});
  CheckLayer(dice, {{1, 1, 13, 1, 13}, 301, 53});
}

TEST_CASE("integer convolution with groups, strides, dilations and padding") {
  Dice dice;
  for (int trial = 0; trial < 120; ++trial) {
    CAPTURE(trial);
    const int64_t groups = dice.OneOf({1, 1, 2, 3});
    CheckLayer(dice,
               {Place(dice, AnyWindow(dice, trial % 2 ? 3 : 11), 6), groups * dice.OneOf({1, 3, 9}),
                groups * dice.OneOf({1, 2, 7, 17, 25}), groups});
  }
  CheckLayer(dice, {{1, 3, 1100, 3, 1100, 3, 3, 1, 1, 1, 1, 1, 1}, 2, 3});
}

TEST_CASE("an integer first layer reads NCHW") {
  Dice dice;
  for (int trial = 0; trial < 40; ++trial) {
    CAPTURE(trial);
    CheckLayer(dice, {Place(dice, AnyWindow(dice, 1), 9), dice.Between(1, 4),
                      dice.OneOf({2, 8, 10, 27}), 1, /*planar_input=*/true});
  }
}

TEST_CASE("integer depthwise convolution") {
  Dice dice;
  for (int trial = 0; trial < 150; ++trial) {
    CAPTURE(trial);
    const int64_t channels = dice.OneOf({2, 4, 7, 8, 12, 16, 19, 24, 33});
    CheckLayer(dice, {Place(dice, AnyWindow(dice, 2), 10), channels, channels, channels});
  }
  CheckLayer(dice, {{1, 2, 333, 2, 333, 3, 3, 1, 1, 1, 1, 1, 1}, 40, 40, 40});
}

TEST_CASE("the most extreme levels over the greatest depth neither saturate nor overflow") {
  constexpr int64_t kDepth = fused::kMostIntegerDepth;
  std::vector<int8_t> input(2 * kDepth, -128), filter(2 * kDepth, -127);
  std::fill_n(input.begin(), kDepth, 127);
  std::fill_n(filter.begin(), kDepth, 127);
  std::vector<float> table(fused::kChannelRows * 2, 0);
  table[0] = table[1] = 1.0F / kDepth;
  ForEachInnerStep([&] {
    const auto got =
        Convolve({{1, 1, 2, 1, 2}, kDepth, 2}, input.data(), filter.data(), table, {}, false, 1);
    CheckClose(got.data(), {127 * 127, -127 * 127, -128 * 127, 128 * 127}, 2e-7);
  });
}

TEST_CASE("quantising rounds ties, and the floats beside them, by the rule") {
  std::vector<float> values = {INFINITY, -INFINITY, 1e30F};
  for (int level = -130; level <= 130; ++level) {
    const float tie = (static_cast<float>(level) + 0.5F) / 4;
    values.insert(values.end(), {std::nextafter(tie, -1000.F), tie, std::nextafter(tie, 1000.F)});
  }
  const int64_t count = std::ssize(values);
  for (const Rounding rounding :
       {Rounding{4, -127, 127, false, 3}, Rounding{4, -128, 127, true, 3}}) {
    std::vector<double> want;
    for (const float x : values) want.push_back(LevelOf(rounding, x) * 3);
    ForEachTarget([&] {
      Guarded rounded(count), restored(count);
      std::vector<int8_t> levels(count);
      simd::Round(rounding, values.data(), count, rounded.data());
      simd::Quantize(rounding, values.data(), count, levels.data());
      simd::Dequantize(3, levels.data(), count, restored.data());
      CheckClose(rounded.data(), want, 0);
      CheckClose(restored.data(), want, 0);
    });
  }
}

}  // namespace
}  // namespace scull::testing
