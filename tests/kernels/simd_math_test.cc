// The SIMD routines other than convolution against their formulas, on awkward sizes.
#include <array>

#include "kernels/cpu/simd/elementwise.h"
#include "kernels/cpu/simd/pack.h"
#include "kernels/cpu/simd/pool.h"
#include "kernels/cpu/simd/rows.h"
#include "kernels/cpu/simd/transpose.h"
#include "tests/kernels/simd_testing.h"

namespace scull::testing {
namespace {

constexpr int64_t kWidths[] = {1, 3, 4, 7, 8, 15, 16, 17, 33, 70};

// Checks what `compute` writes on each target against `define(i)`.
template <typename Compute, typename Define>
void Check(int64_t size, double tolerance, const Compute& compute, const Define& define) {
  std::vector<double> want(size);
  for (int64_t i = 0; i < size; ++i) want[i] = define(i);
  ForEachTarget([&] {
    Guarded out(size);
    compute(out.data());
    CheckClose(out.data(), want, tolerance);
  });
}

TEST_CASE("activations, from tiny to huge arguments") {
  Dice dice;
  for (int number = 0; number < 2 * kActivationKinds; ++number) {
    for (const float bound : {1e-3f, 0.3f, 6.0f, 200.0f, 1e12f, 1e38f}) {
      CAPTURE(number, bound);
      const simd::Activation activation = SomeActivation(number);
      const auto in = dice.Floats(5 * 37, bound), slopes = dice.Floats(37);
      Check(
          5 * 37, 1e-6,
          [&](float* out) { simd::Activate(activation, slopes.data(), in.data(), out, 5, 37, 37); },
          [&](int64_t i) { return Activated(activation, in[i], slopes[i % 37]); });
    }
  }
}

TEST_CASE("activations let NaN through") {
  for (int kind = 0; kind < kActivationKinds; ++kind) {
    CAPTURE(kind);
    ForEachTarget([&] {
      float value = NAN, slope = 1;
      simd::Activate(SomeActivation(kind), &slope, &value, &value, 1, 1, 1);
      CHECK(std::isnan(value));
    });
  }
}

TEST_CASE("binary arithmetic with every kind of broadcast") {
  Dice dice;
  for (const int64_t width : kWidths) {
    for (int variant = 0; variant < 64; ++variant) {
      CAPTURE(width, variant);
      const auto x = dice.Floats(3 * width), y = dice.Floats(3 * width);
      const simd::Operand a{x.data(), variant & 4 ? 0 : width, (variant & 8) != 0};
      const simd::Operand b{y.data(), variant & 16 ? 0 : width, (variant & 32) != 0};
      Check(
          3 * width, 1e-6,
          [&](float* out) {
            Binary(static_cast<simd::BinaryOp>(variant & 3), a, b, out, 3, width);
          },
          [&](int64_t i) {
            const double p = x[i / width * a.stride + (a.repeats ? 0 : i % width)];
            const double q = y[i / width * b.stride + (b.repeats ? 0 : i % width)];
            return std::array{p + q, p - q, p * q, p / q}[variant & 3];
          });
    }
  }
}

TEST_CASE("upsampling, alone and onto a gated image") {
  Dice dice;
  for (const int64_t channels : kWidths) {
    const auto small = dice.Floats(4 * channels), base = dice.Floats(12 * channels);
    const auto gate = dice.Floats(channels);
    for (int parts = 0; parts < 3; ++parts) {
      Check(
          12 * channels, 1e-6,
          [&](float* out) {
            simd::Upsample({small.data(), 4, 3, channels, parts > 0 ? base.data() : nullptr,
                            parts > 1 ? gate.data() : nullptr, out, channels});
          },
          [&](int64_t i) {
            return small[i / channels / 3 * channels + i % channels] +
                   (parts > 0 ? base[i] : 0) * (parts > 1 ? gate[i % channels] : 1);
          });
    }
  }
}

TEST_CASE("linear interpolation") {
  Dice dice;
  const simd::Between y{1, 2, 0.25f}, columns[] = {{0, 0, 0}, {0, 1, 0.5f}, {2, 3, 0.9f}};
  for (const int64_t channels : kWidths) {
    const auto in = dice.Floats(12 * channels);
    Check(
        3 * channels, 1e-6,
        [&](float* out) { simd::Resize({in.data(), 4, channels, y, columns, 3, out}); },
        [&](int64_t i) {
          const auto along = [&, x = columns[i / channels]](int row) {
            const float* pixels = in.data() + row * 4 * channels + i % channels;
            return std::lerp(pixels[x.first * channels], pixels[x.second * channels], x.fraction);
          };
          return std::lerp(along(y.first), along(y.second), y.fraction);
        });
  }
}

TEST_CASE("transposition, and products with a matrix packed either way round") {
  Dice dice;
  for (const int64_t depth : kWidths) {
    for (const int64_t columns : kWidths) {
      CAPTURE(depth, columns);
      const auto a = dice.Floats(5 * depth), b = dice.Floats(depth * columns);
      Check(
          depth * columns, 0,
          [&](float* out) { simd::Transpose(b.data(), depth, columns, columns, out, depth); },
          [&](int64_t i) { return b[i % depth * columns + i / depth]; });
      for (const bool flip : {false, true}) {
        Check(
            5 * columns, 1e-5,
            [&](float* out) {
              Guarded packed(simd::PackedSize(depth, columns));
              simd::Pack({b.data(), depth, columns, flip ? depth : columns, flip}, packed.data());
              simd::Multiply({.rows = 5,
                              .depth = depth,
                              .columns = columns,
                              .a = a.data(),
                              .a_stride = depth,
                              .b = packed.data(),
                              .c = out,
                              .c_stride = columns});
            },
            [&](int64_t i) {
              double sum = 0;
              for (int64_t k = 0, n = i % columns; k < depth; ++k) {
                sum += a[i / columns * depth + k] * b[flip ? n * depth + k : k * columns + n];
              }
              return sum;
            });
      }
    }
  }
}

TEST_CASE("pooling") {
  Dice dice;
  const simd::PoolSpan rows{1, 4, 4}, columns[] = {{0, 1, 2}, {1, 5, 4}, {4, 7, 3}};
  for (const int64_t channels : kWidths) {
    const auto in = dice.Floats(70 * channels);
    for (const bool is_max : {false, true}) {
      Check(
          3 * channels, 1e-6,
          [&](float* out) { simd::Pool({in.data(), 7, channels, rows, columns, 3, is_max, out}); },
          [&](int64_t i) {
            const simd::PoolSpan span = columns[i / channels];
            double most = -9, sum = 0;
            for (int64_t y = rows.begin; y < rows.end; ++y) {
              for (int64_t x = span.begin; x < span.end; ++x) {
                const double value = in[(y * 7 + x) * channels + i % channels];
                most = std::max(most, value);
                sum += value;
              }
            }
            return is_max ? most : sum / (rows.divisor * span.divisor);
          });
    }
    Check(
        channels, 1e-5, [&](float* out) { simd::SumRows(in.data(), 70, channels, 0.5f, out); },
        [&](int64_t c) {
          double sum = 0;
          for (int64_t row = 0; row < 70; ++row) sum += in[row * channels + c];
          return sum / 2;
        });
  }
}

TEST_CASE("a max pool skips NaN") {
  const float in[] = {5, NAN, 1};
  const simd::PoolSpan columns{0, 3, 3};
  Check(
      1, 0, [&](float* out) { simd::Pool({in, 3, 1, {0, 1, 1}, &columns, 1, true, out}); },
      [](int64_t) { return 5; });
}

TEST_CASE("softmax, layer norm and an LSTM step") {
  Dice dice;
  for (const int64_t width : kWidths) {
    CAPTURE(width);
    auto in = dice.Floats(4 * width, 5);
    const auto scale = dice.Floats(width), bias = dice.Floats(width);
    const auto sigmoid = [&](int64_t i) { return 1 / (1 + std::exp(-double{in[i]})); };
    Check(
        2 * width, 1e-6,
        [&](float* out) {
          std::copy_n(bias.data(), width, out);
          simd::LstmStep(in.data(), width, out, out + width);
        },
        [&](int64_t at) {
          const int64_t i = at % width;
          const double cell =
              sigmoid(width + i) * bias[i] + sigmoid(i) * std::tanh(in[2 * width + i]);
          return at < width ? cell : sigmoid(3 * width + i) * std::tanh(cell);
        });

    for (int64_t i = 0; i < width; ++i) in[i] -= 200;  // a row whose powers underflow
    Check(
        4 * width, 1e-6, [&](float* out) { simd::Softmax(in.data(), 4, width, out); },
        [&](int64_t i) {
          double sum = 0;
          for (int64_t j = 0; j < width; ++j)
            sum += std::exp(double{in[i - i % width + j]} - in[i]);
          return 1 / sum;
        });
    Check(
        4 * width, 2e-5,
        [&](float* out) {
          simd::LayerNorm(in.data(), 4, width, 0.1f, scale.data(), bias.data(), out);
        },
        [&](int64_t i) {
          double sum = 0, squares = 0;
          for (int64_t j = 0; j < width; ++j) {
            sum += in[i - i % width + j];
            squares += std::pow(in[i - i % width + j], 2);
          }
          const double mean = sum / width, variance = squares / width - mean * mean;
          return (in[i] - mean) / std::sqrt(variance + 0.1) * scale[i % width] + bias[i % width];
        });
  }
}

}  // namespace
}  // namespace scull::testing
