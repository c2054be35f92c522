#include "kernels/cpu/simd/rows.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/rows.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/vector_inl.h"

HWY_BEFORE_NAMESPACE();
namespace scull::simd::HWY_NAMESPACE {
namespace {

// Zeroes the lanes from `count` on.
HWY_INLINE Vector KeepUpTo(Vector value, int64_t count) {
  return count >= kLanes ? value : hn::IfThenElseZero(hn::FirstN(Tag(), count), value);
}

void SoftmaxImpl(const float* in, int64_t rows, int64_t columns, float* out) {
  for (int64_t row = 0; row < rows; ++row, in += columns, out += columns) {
    Vector peak = Splat(in[0]);
    int64_t i = 0;
    for (; i + kLanes <= columns; i += kLanes) peak = hn::Max(peak, Read(in + i));
    for (; i < columns; ++i) peak = hn::Max(peak, Splat(in[i]));
    peak = hn::MaxOfLanes(Tag(), peak);

    Vector sum = Zeros();
    for (i = 0; i < columns; i += kLanes) {
      const Vector below = hn::Sub(ReadUpTo(in + i, columns - i), peak);
      const Vector power = Exp(Clip(below, Splat(-64), Zeros()));
      sum = hn::Add(sum, KeepUpTo(power, columns - i));
      WriteUpTo(power, out + i, columns - i);
    }
    const Vector scale = Splat(1 / Sum(sum));
    for (i = 0; i < columns; i += kLanes) {
      WriteUpTo(hn::Mul(ReadUpTo(out + i, columns - i), scale), out + i, columns - i);
    }
  }
}

void LayerNormImpl(const float* in, int64_t rows, int64_t columns, float epsilon,
                   const float* scale, const float* bias, float* out) {
  const float count = static_cast<float>(columns);
  for (int64_t row = 0; row < rows; ++row, in += columns, out += columns) {
    // Summing distances from the first value keeps the precision of a row with a large mean.
    const Vector origin = Splat(in[0]);
    Vector sum = Zeros();
    for (int64_t i = 0; i < columns; i += kLanes) {
      sum = hn::Add(sum, KeepUpTo(hn::Sub(ReadUpTo(in + i, columns - i), origin), columns - i));
    }
    const Vector mean = Splat(in[0] + Sum(sum) / count);
    Vector squares = Zeros();
    for (int64_t i = 0; i < columns; i += kLanes) {
      const Vector gap = KeepUpTo(hn::Sub(ReadUpTo(in + i, columns - i), mean), columns - i);
      squares = hn::MulAdd(gap, gap, squares);
    }
    const Vector inverse = Splat(1 / std::sqrt(Sum(squares) / count + epsilon));
    for (int64_t i = 0; i < columns; i += kLanes) {
      const int64_t left = columns - i;
      const Vector normal = hn::Mul(hn::Sub(ReadUpTo(in + i, left), mean), inverse);
      WriteUpTo(hn::MulAdd(normal, scale ? ReadUpTo(scale + i, left) : Splat(1),
                           bias ? ReadUpTo(bias + i, left) : Zeros()),
                out + i, left);
    }
  }
}

void FindLargestImpl(const float* in, int64_t rows, int64_t columns, int64_t* out) {
  for (int64_t row = 0; row < rows; ++row, in += columns) {
    Vector peak = Splat(-INFINITY);
    for (int64_t i = 0; i < columns; i += kLanes) {
      const Vector x = ReadUpTo(in + i, columns - i);
      const auto is_there = hn::FirstN(Tag(), std::min(kLanes, columns - i));
      peak = hn::IfThenElse(hn::And(hn::Gt(x, peak), is_there), x, peak);
    }
    peak = hn::MaxOfLanes(Tag(), peak);
    // From the end, since a branch on finding it could not be predicted.
    int64_t found = 0;
    for (int64_t i = RoundUp(columns, kLanes) - kLanes; i >= 0; i -= kLanes) {
      const auto is_there = hn::FirstN(Tag(), std::min(kLanes, columns - i));
      uint8_t bits[8] = {};
      hn::StoreMaskBits(Tag(), hn::And(hn::Eq(ReadUpTo(in + i, columns - i), peak), is_there),
                        bits);
      const int64_t lane = std::countr_zero(bits[0] | bits[1] << 8 | 1U << 16);
      found += (i + lane - found) & -int64_t{lane < kLanes};
    }
    out[row] = hn::GetLane(peak) == -INFINITY ? 0 : found;
  }
}

void LstmStepImpl(const float* gates, int64_t size, float* cell, float* hidden) {
  for (int64_t i = 0; i < size; i += kLanes) {
    const int64_t left = size - i;
    const Vector input = Sigmoid(ReadUpTo(gates + i, left));
    const Vector forget = Sigmoid(ReadUpTo(gates + size + i, left));
    const Vector candidate = Tanh(ReadUpTo(gates + 2 * size + i, left));
    const Vector output = Sigmoid(ReadUpTo(gates + 3 * size + i, left));
    const Vector state = hn::MulAdd(forget, ReadUpTo(cell + i, left), hn::Mul(input, candidate));
    WriteUpTo(state, cell + i, left);
    WriteUpTo(hn::Mul(output, Tanh(state)), hidden + i, left);
  }
}

}  // namespace
}  // namespace scull::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scull::simd {

HWY_EXPORT(SoftmaxImpl);
HWY_EXPORT(LayerNormImpl);
HWY_EXPORT(FindLargestImpl);
HWY_EXPORT(LstmStepImpl);

void Softmax(const float* in, int64_t rows, int64_t columns, float* out) {
  HWY_DYNAMIC_DISPATCH(SoftmaxImpl)(in, rows, columns, out);
}

void LayerNorm(const float* in, int64_t rows, int64_t columns, float epsilon, const float* scale,
               const float* bias, float* out) {
  HWY_DYNAMIC_DISPATCH(LayerNormImpl)(in, rows, columns, epsilon, scale, bias, out);
}

void FindLargest(const float* in, int64_t rows, int64_t columns, int64_t* out) {
  HWY_DYNAMIC_DISPATCH(FindLargestImpl)(in, rows, columns, out);
}

void LstmStep(const float* gates, int64_t size, float* cell, float* hidden) {
  HWY_DYNAMIC_DISPATCH(LstmStepImpl)(gates, size, cell, hidden);
}

}  // namespace scull::simd
#endif
