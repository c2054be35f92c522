#pragma once

// The activation functions, for kernels that end with one. ops/nn/activation.cc has their formulas.

#include <cmath>

#include "kernels/common/unary.h"

namespace scull::math {

// A NaN stays a NaN.
template <typename T>
struct Clip {
  SCULL_DEVICE T operator()(T x) const {
    const T raised = x < low ? low : x;
    return raised > high ? high : raised;
  }
  T low, high;
};

SCULL_UNARY_FUNCTOR(Relu, T, x < 0 ? T(0) : x);
SCULL_UNARY_FUNCTOR(Tanh, T, std::tanh(x));
SCULL_UNARY_FUNCTOR(Sigmoid, T, 1 / (1 + std::exp(-x)));
SCULL_UNARY_FUNCTOR(LogSigmoid, T, (x < 0 ? x : T(0)) - std::log1p(std::exp(-std::abs(x))));
SCULL_UNARY_FUNCTOR(Silu, T, x / (1 + std::exp(-x)));
SCULL_UNARY_FUNCTOR(Softsign, T, x / (1 + std::abs(x)));
SCULL_UNARY_FUNCTOR(TanhShrink, T, x - std::tanh(x));
SCULL_UNARY_FUNCTOR(Gelu, T, x / 2 * (1 + std::erf(x * T(0.7071067811865476))));
SCULL_UNARY_FUNCTOR(GeluTanh, T,
                    x / 2 * (1 + std::tanh(T(0.7978845608028654) * (x + T(0.044715) * x * x * x))));

// clang-format off
SCULL_UNARY_FUNCTOR_WITH(Relu6, (threshold), Clip<T>{0, threshold}(x));
SCULL_UNARY_FUNCTOR_WITH(LeakyRelu, (alpha), x * (x < 0 ? alpha : T(1)));
SCULL_UNARY_FUNCTOR_WITH(ThresholdedRelu, (threshold, value), x > threshold ? x : value);
SCULL_UNARY_FUNCTOR_WITH(Elu, (alpha), x > 0 ? x : alpha * std::expm1(x));
SCULL_UNARY_FUNCTOR_WITH(Celu, (alpha), x > 0 ? x : alpha * std::expm1(x / alpha));
SCULL_UNARY_FUNCTOR_WITH(Selu, (scale, alpha), scale * Elu<T>{alpha}(x));
SCULL_UNARY_FUNCTOR_WITH(Swish, (beta), x / (1 + std::exp(-beta * x)));
SCULL_UNARY_FUNCTOR_WITH(HardSigmoid, (slope, offset), Clip<T>{0, 1}(slope * x + offset));
SCULL_UNARY_FUNCTOR_WITH(HardSwish, (threshold, scale, offset),
                         x * Clip<T>{0, threshold}(x + offset) / scale);
SCULL_UNARY_FUNCTOR_WITH(Softplus, (beta, threshold),
                         beta * x > threshold ? x : std::log1p(std::exp(beta * x)) / beta);
SCULL_UNARY_FUNCTOR_WITH(SoftRelu, (threshold),
                         std::log1p(std::exp(Clip<T>{-threshold, threshold}(x))));
SCULL_UNARY_FUNCTOR_WITH(Mish, (threshold), x * std::tanh(Softplus<T>{1, threshold}(x)));
SCULL_UNARY_FUNCTOR_WITH(ScaledTanh, (scale_a, scale_b), scale_b * std::tanh(scale_a * x));
SCULL_UNARY_FUNCTOR_WITH(HardShrink, (threshold), std::abs(x) <= threshold ? T(0) : x);
SCULL_UNARY_FUNCTOR_WITH(SoftShrink, (lambda), x - Clip<T>{-lambda, lambda}(x));
// clang-format on

}  // namespace scull::math
