// Each method of convolution against the definition, on awkward sizes.
#include "kernels/cpu/simd/separable.h"
#include "tests/kernels/simd_testing.h"

namespace scull::testing {
namespace {

using simd::Conv;
using simd::ConvMethod;
using simd::Window;

// A convolution with made-up weights and epilogue.
struct Layer {
  Layer(Dice& dice, const Conv& shape, bool transposed = false, bool may_add = true)
      : conv(shape), transposed(transposed) {
    const int64_t depth = conv.in_channels / conv.groups * conv.window.taps();
    filter = dice.Floats(conv.out_channels * depth, 2 / std::sqrt(static_cast<float>(depth)));
    scales = dice.Floats(conv.out_channels);
    bias = dice.Floats(conv.out_channels);
    slopes = dice.Floats(conv.out_channels);
    residual = dice.Floats(out_size());
    conv.epilogue = {dice.Between(0, 3) ? bias.data() : nullptr,
                     may_add && dice.Between(0, 1) ? residual.data() : nullptr, slopes.data(),
                     SomeActivation(dice.Between(0, 1) ? dice.Between(0, 99) : dice.Between(0, 2))};
  }

  int64_t in_size() const {
    return conv.window.batch * conv.window.in_height * conv.window.in_width * conv.in_channels;
  }
  int64_t out_size() const { return conv.window.out_pixels() * conv.out_channels; }

  void Pack(const ConvMethod& method) {
    Guarded memory(method.PackedSize(conv));
    method.Pack(conv, filter.data(), scales.data(), memory.data());
    packed.assign(memory.data(), memory.data() + method.PackedSize(conv));
    conv.weights = packed.data();
  }

  // The input coordinate that a tap joins to an output coordinate, or -1.
  int64_t Source(int64_t out, int64_t tap, int64_t stride, int64_t pad, int64_t size) const {
    if (transposed && (out + pad - tap) % stride != 0) return -1;
    const int64_t in = transposed ? (out + pad - tap) / stride : out * stride - pad + tap;
    return in >= 0 && in < size ? in : -1;
  }

  std::vector<double> Define(const float* input) const {
    const Window& w = conv.window;
    const int64_t ins = conv.in_channels / conv.groups, outs = conv.out_channels / conv.groups;
    const int64_t plane = w.in_height * w.in_width, taps = w.taps();
    std::vector<double> out(out_size());
    for (int64_t i = 0; i < std::ssize(out); ++i) {
      const int64_t o = i % conv.out_channels, pixel = i / conv.out_channels;
      const float* image = input + pixel / w.out_width / w.out_height * plane * conv.in_channels;
      double sum = 0;
      for (int64_t tap = 0; tap < taps; ++tap) {
        const int64_t y = Source(pixel / w.out_width % w.out_height, tap / w.width * w.dilation_y,
                                 w.stride_y, w.pad_top, w.in_height);
        const int64_t x = Source(pixel % w.out_width, tap % w.width * w.dilation_x, w.stride_x,
                                 w.pad_left, w.in_width);
        const float* weights = filter.data() + tap;
        for (int64_t c = 0; y >= 0 && x >= 0 && c < ins; ++c) {
          const int64_t in = o / outs * ins + c, at = y * w.in_width + x;
          sum += image[conv.planar_input ? in * plane + at : at * conv.in_channels + in] *
                 weights[(transposed ? c * outs + o : o * ins + c) * taps];
        }
      }
      sum = sum * scales[o] + (conv.epilogue.bias ? bias[o] : 0) +
            (conv.epilogue.residual ? residual[i] : 0);
      out[i] = Activated(conv.epilogue.activation, sum, slopes[o]);
    }
    return out;
  }

  Conv conv;
  bool transposed;
  std::vector<float> filter, scales, bias, slopes, residual, packed;
};

Conv Pointwise(int64_t batch, int64_t height, int64_t width, int64_t in, int64_t out) {
  return {{batch, height, width, height, width}, in, out};
}

// Runs the later tasks first, as another thread might.
template <typename Run>
void RunInTwoParts(const simd::Tasks& tasks, const Run& run) {
  run(tasks.count / 2, tasks.count, Guarded(tasks.scratch).data());
  run(0, tasks.count / 2, Guarded(tasks.scratch).data());
}

void CheckMethod(Dice& dice, const ConvMethod& method, const Conv& shape, double tolerance = 1e-5) {
  Layer layer(dice, shape, &method == &simd::TransposedConv());
  const std::vector<float> input = dice.Floats(layer.in_size());
  const std::vector<double> want = layer.Define(input.data());
  const int threads = dice.Between(1, 3);
  ForEachTarget([&] {
    Guarded output(layer.out_size());
    layer.Pack(method);
    layer.conv.input = input.data();
    layer.conv.output = output.data();
    RunInTwoParts(method.Split(layer.conv, threads),
                  [&](int64_t begin, int64_t end, float* scratch) {
                    method.Run(layer.conv, threads, begin, end, scratch);
                  });
    CheckClose(output.data(), want, tolerance);
  });
}

TEST_CASE("pointwise convolution, for every number of columns and remainder of rows") {
  Dice dice;
  for (int64_t columns = 1; columns <= 116; ++columns) {
    CAPTURE(columns);
    CheckMethod(dice, simd::DirectConv(),
                Pointwise(1, 1, columns % 29 + 1, dice.Between(1, 21), columns));
  }
  CheckMethod(dice, simd::DirectConv(), Pointwise(2, 19, 23, 5, 9));
  for (int i = 0; i < 6; ++i) CheckMethod(dice, simd::DirectConv(), Pointwise(1, 1, 13, 901, 53));
}

TEST_CASE("direct convolution with groups, strides, dilations and padding") {
  Dice dice;
  for (int trial = 0; trial < 120; ++trial) {
    CAPTURE(trial);
    const int64_t groups = dice.OneOf({1, 1, 2, 3});
    CheckMethod(dice, simd::DirectConv(),
                {Place(dice, AnyWindow(dice, 3), 6), groups * dice.OneOf({1, 3, 9}),
                 groups * dice.OneOf({1, 2, 7, 17, 25}), groups});
  }
  for (const int64_t deep : {70, 401}) {
    CheckMethod(dice, simd::DirectConv(), {Place(dice, {.height = 3, .width = 3}, 4), deep, 26});
  }
}

TEST_CASE("a first layer reads NCHW") {
  Dice dice;
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    CheckMethod(dice, simd::PlanarConv(),
                {Place(dice, AnyWindow(dice, 1), 9), dice.Between(1, 4),
                 dice.OneOf({2, 8, 10, 16, 27, 50}), 1, /*planar_input=*/true});
  }
}

TEST_CASE("Winograd convolution") {
  Dice dice;
  for (int trial = 0; trial < 30; ++trial) {
    CAPTURE(trial);
    const int64_t side = trial < 26 ? 3 : trial < 28 ? 6 : 9;
    CheckMethod(dice, simd::WinogradConv(trial % 2 ? 2 : 4),
                {Place(dice, {.height = side, .width = side}, trial < 4 ? 20 : 6),
                 dice.OneOf({16, 17, 35}), dice.OneOf({16, 19, 24, 52, 101})},
                5e-5);
  }
}

TEST_CASE("a few filters give several pixels at once") {
  Dice dice;
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    Window w = AnyWindow(dice, 2);
    w.stride_x = w.dilation_x = 1;
    w = Place(dice, w, trial < 6 ? 1 : 9);
    if (trial < 6) w.out_width = w.in_width = 4000;  // several tasks in a row
    CheckMethod(dice, simd::BandedConv(), {w, dice.OneOf({1, 3, 8}), dice.OneOf({1, 2, 3, 8})});
  }
}

TEST_CASE("depthwise convolution") {
  Dice dice;
  for (int trial = 0; trial < 200; ++trial) {
    CAPTURE(trial);
    const int64_t channels = dice.OneOf({2, 7, 8, 16, 19, 33});
    CheckMethod(dice, simd::DepthwiseConv(),
                {Place(dice, AnyWindow(dice, 2), 14), channels, channels, channels});
  }
}

TEST_CASE("transposed convolution") {
  Dice dice;
  for (int trial = 0; trial < 80; ++trial) {
    CAPTURE(trial);
    Window w = Place(dice, AnyWindow(dice, 2), 7);
    std::swap(w.in_height, w.out_height);
    std::swap(w.in_width, w.out_width);
    if (trial < 4) w.out_width = (w.in_width = 1500) * w.stride_x;  // several tasks in a row
    if (trial % 2 == 0) {  // windows that tile the output exactly
      const int64_t tall = w.stride_y, wide = w.stride_x;
      w = {w.batch, w.in_height, w.in_width, w.in_height * tall, w.in_width * wide, tall,
           wide,    tall,        wide};
    }
    CheckMethod(dice, simd::TransposedConv(), {w, dice.OneOf({1, 5, 12}), dice.OneOf({1, 3, 17})});
  }
}

TEST_CASE("the layers of usual networks give sixteen threads work") {
  constexpr int kThreads = 16;
  ForEachTarget([] {
    for (const auto& [side, in, out] : {std::tuple(56, 64, 64),
                                        {28, 128, 128},
                                        {14, 256, 256},
                                        {14, 1024, 256},
                                        {7, 512, 512},
                                        {160, 96, 24}}) {
      for (const int64_t size : {1, 3}) {
        CAPTURE(side, in, out, size);
        const Conv conv{{1, side, side, side, side, size, size}, in, out};
        const int64_t tasks = simd::ChooseMethod(conv).Split(conv, kThreads).count;
        // The share of the threads that are busy, if all tasks take the same time.
        CHECK(3 * tasks >= 2 * simd::RoundUp(tasks, kThreads));
      }
    }
  });
}

TEST_CASE("a separable block equals its convolutions one after another") {
  Dice dice;
  for (int trial = 0; trial < 48; ++trial) {
    CAPTURE(trial);
    const bool expands = trial % 3 != 0, projects = trial % 3 != 1, large = trial < 6;
    const int64_t channels = large ? 130 : dice.OneOf({3, 16, 21});
    const Window w = Place(dice, large ? Window{.height = 3, .width = 3} : AnyWindow(dice, 2), 26);
    Layer expand(dice, Pointwise(w.batch, w.in_height, w.in_width, 3, channels), false, false);
    Layer depthwise(dice, {w, channels, channels, channels}, false, !projects);
    Layer project(dice, Pointwise(w.batch, w.out_height, w.out_width, channels, 5));
    Layer& first = expands ? expand : depthwise;
    Layer& last = projects ? project : depthwise;

    const std::vector<float> input = dice.Floats(first.in_size());
    std::vector<double> want(input.begin(), input.end());
    for (const Layer* layer :
         {expands ? &expand : nullptr, &depthwise, projects ? &project : nullptr}) {
      if (layer) want = layer->Define(std::vector<float>(want.begin(), want.end()).data());
    }
    const simd::Separable block{expands ? &expand.conv : nullptr, &depthwise.conv,
                                projects ? &project.conv : nullptr};
    const int threads = dice.Between(1, 6);
    ForEachTarget([&] {
      expand.Pack(simd::DirectConv());
      depthwise.Pack(simd::DepthwiseConv());
      project.Pack(simd::DirectConv());
      Guarded output(last.out_size());
      first.conv.input = input.data();
      last.conv.output = output.data();
      RunInTwoParts(Split(block, threads), [&](int64_t begin, int64_t end, float* scratch) {
        for (int64_t task = begin; task < end; task += 2) {
          Run(block, threads, task, std::min(task + 2, end), scratch, /*resumes=*/task > begin);
        }
      });
      CheckClose(output.data(), want, 2e-5);
    });
  }
}

}  // namespace
}  // namespace scull::testing
