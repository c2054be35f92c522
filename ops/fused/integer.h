// Layers of quantised models, which multiply bytes and sum the products in 32 bits. Tensors of
// levels are int8, and a rounding attribute holds the five members of Rounding, or nothing.
//
// _round(X) -> Out
//   The real values for which the levels of X stand.
// _quantize(X) -> Out
//   The levels of X.
// _pack_levels(Levels, Channels) -> Out
//   Runs once, at load. Levels is a filter in Paddle's layout. Channels has a row for each
//   ChannelRow, and a column for each filter. Out's size and layout are the kernel's own affair.
// _int8_conv2d(X, Filter, Residual?) -> Out
// _int8_linear(X, Filter, Residual?) -> Out
//   As _conv2d and _linear, but X holds levels, and Filter is what _pack_levels gave. A model may
//   round between any two of its ops, so each sum takes these steps, all but the first optional:
//
//     sum * scale + bias
//     its level by `first_rounding`, times second_scale, plus second_bias
//     plus Residual, which is reals, or levels that stand `residual_step` apart
//     `second_rounding`
//     `activation`
//     `last_rounding`, of which Out takes the levels if `writes_levels`, and else the reals
#pragma once

#include "ops/fused/epilogue.h"
#include "ops/fused/rounding.h"

namespace scull::fused {

enum ChannelRow { kScale, kBias, kSecondScale, kSecondBias, kSlope, kChannelRows };

// No sum of this many products overflows, since a weight is never -128.
inline constexpr int64_t kMostIntegerDepth = INT32_MAX / (128 * 127);

Attribute ToAttribute(const Rounding& rounding);
Rounding ToRounding(const Attribute& attribute);

struct RoundingSpec {
  explicit RoundingSpec(const ExecutionContext& context)
      : rounding(ToRounding(context.GetAttr("rounding"))) {}

  Rounding rounding;
};

// The attributes of the steps that follow the sum.
struct IntegerSteps {
  explicit IntegerSteps(const ExecutionContext& context);

  Rounding first, second, last;
  float residual_step;
  Activation activation;
};

}  // namespace scull::fused
