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

template <typename T>
struct Relu6 {
  SCULL_DEVICE T operator()(T x) const { return Clip<T>{0, threshold}(x); }
  T threshold;
};

template <typename T>
struct LeakyRelu {
  SCULL_DEVICE T operator()(T x) const { return x * (x < 0 ? alpha : T(1)); }
  T alpha;
};

template <typename T>
struct ThresholdedRelu {
  SCULL_DEVICE T operator()(T x) const { return x > threshold ? x : value; }
  T threshold, value;
};

template <typename T>
struct Elu {
  SCULL_DEVICE T operator()(T x) const { return x > 0 ? x : alpha * std::expm1(x); }
  T alpha;
};

template <typename T>
struct Celu {
  SCULL_DEVICE T operator()(T x) const { return x > 0 ? x : alpha * std::expm1(x / alpha); }
  T alpha;
};

template <typename T>
struct Selu {
  SCULL_DEVICE T operator()(T x) const { return scale * Elu<T>{alpha}(x); }
  T scale, alpha;
};

template <typename T>
struct Swish {
  SCULL_DEVICE T operator()(T x) const { return x / (1 + std::exp(-beta * x)); }
  T beta;
};

template <typename T>
struct HardSigmoid {
  SCULL_DEVICE T operator()(T x) const { return Clip<T>{0, 1}(slope * x + offset); }
  T slope, offset;
};

template <typename T>
struct HardSwish {
  SCULL_DEVICE T operator()(T x) const { return x * Clip<T>{0, threshold}(x + offset) / scale; }
  T threshold, scale, offset;
};

template <typename T>
struct Softplus {
  SCULL_DEVICE T operator()(T x) const {
    return beta * x > threshold ? x : std::log1p(std::exp(beta * x)) / beta;
  }
  T beta, threshold;
};

template <typename T>
struct SoftRelu {
  SCULL_DEVICE T operator()(T x) const {
    return std::log1p(std::exp(Clip<T>{-threshold, threshold}(x)));
  }
  T threshold;
};

template <typename T>
struct Mish {
  SCULL_DEVICE T operator()(T x) const { return x * std::tanh(Softplus<T>{1, threshold}(x)); }
  T threshold;
};

template <typename T>
struct ScaledTanh {
  SCULL_DEVICE T operator()(T x) const { return scale_b * std::tanh(scale_a * x); }
  T scale_a, scale_b;
};

template <typename T>
struct HardShrink {
  SCULL_DEVICE T operator()(T x) const { return std::abs(x) <= threshold ? T(0) : x; }
  T threshold;
};

template <typename T>
struct SoftShrink {
  SCULL_DEVICE T operator()(T x) const { return x - Clip<T>{-lambda, lambda}(x); }
  T lambda;
};

}  // namespace scull::math
