// The product behind the integer layers.
//
// Its inner step adds, to each 32-bit lane, the products of the levels that two words hold. A word
// holds four bytes where the CPU can multiply those exactly, and otherwise two 16-bit numbers. No
// step can saturate, so every target gives the same sums.
#pragma once

#include <cstddef>
#include <limits>

#include "kernels/cpu/simd/levels.h"

namespace scull::simd {

// How the current target wants its operands.
struct WordFormat {
  int64_t lanes;
  int64_t panel_vectors;  // at most
  int64_t levels;         // in a word: 2 or 4
  int8_t zero;            // a level of 0 in the left operand. VNNI wants it unsigned, so it is 128

  int64_t level_bytes() const { return 4 / levels; }
};
WordFormat CurrentWordFormat();
// Lets a test run both inner steps of a target. Weights must be packed again afterwards.
void ForbidDotProductsForTest(bool forbids);

// Writes `count` levels as the left operand holds them, one after another.
void StageLevels(const int8_t* levels, int64_t count, std::byte* out);
// Writes `count` words, each with one level from every one of the first `levels` rows.
void InterleaveLevels(const int8_t* const (&rows)[4], int64_t count, std::byte* out);

// A Rounding in the three instructions that an epilogue can afford: x is held between `low` and
// `high`, and multiplied by `factor`, which is a hair too large if ties go away from zero.
struct QuickRounding {
  QuickRounding() = default;
  // Between those two, it also does the work of a clip before it.
  explicit QuickRounding(const Rounding& rounding, float floor = -kInfinity,
                         float ceiling = kInfinity);
  explicit operator bool() const { return factor != 0; }

  static constexpr float kInfinity = std::numeric_limits<float>::infinity();
  float factor = 0, low = 0, high = 0, step = 1;
};

// The steps of ops/fused/integer.h. The numbers that belong to a channel are in its panel.
struct IntegerEpilogue {
  QuickRounding first, second, last;
  Activation activation;
  float residual_step = 1;
  const float* residual = nullptr;  // or the next one, or neither. Both are laid out as the output
  const int8_t* residual_levels = nullptr;
  float* output = nullptr;  // or the next one
  int8_t* output_levels = nullptr;
};

// A panel is rows of one to three vectors: what the sums start from, the ChannelRows as floats,
// and then the words of weights for each step.
inline constexpr int64_t kPanelHeaderRows = 6;

// Rows of the left operand times one panel.
struct IntegerProduct {
  int64_t rows = 0, steps = 0, columns = 0;

  // Row m has, for step s, the word at a + starts[m] + offsets[s]. `starts` goes on, with any
  // readable entries, to a multiple of kRowStep.
  const std::byte* a = nullptr;
  const int64_t *starts = nullptr, *offsets = nullptr;
  // Each column has a word of its own there, in place of one for all. Needs a panel of one vector.
  bool is_lanewise = false;

  const int32_t* panel = nullptr;
  // Row m goes to index at + m * stride of the output. If it is lanewise, `end` may cut the last
  // row short.
  int64_t at = 0, stride = 0, end = 0;
};

void Multiply(const IntegerProduct& product, const IntegerEpilogue& epilogue);

}  // namespace scull::simd
