#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/common/nn/activation_functors.h"
#include "ops/fused/epilogue.h"

namespace scull {

using fused::DataOrNull;

// What follows a convolution or a matrix product: activation(result + bias + residual). Any pointer
// may be null.
struct Epilogue {
  bool is_empty() const { return !bias && !residual && activation.is_identity(); }

  // For the i-th element of the output.
  SCULL_DEVICE float operator()(float x, int64_t i, int64_t channel) const {
    if (bias) x += bias[channel];
    if (residual) x += residual[i];
    return activation.scale * Activate(x, channel) + activation.shift;
  }

  SCULL_DEVICE float Activate(float x, int64_t channel) const {
    using Kind = fused::ActivationKind;
    const float alpha = activation.alpha;
    const float beta = activation.beta;
    switch (activation.kind) {
      case Kind::kIdentity:
        break;
      case Kind::kClip:
        return math::Clip<float>{alpha, beta}(x);
      case Kind::kHardSwish:
        return x * math::HardSigmoid<float>{alpha, beta}(x);
      case Kind::kHardSigmoid:
        return math::HardSigmoid<float>{alpha, beta}(x);
      case Kind::kLeakyRelu:
        return x < 0 ? alpha * x : x;
      case Kind::kPRelu:
        return x < 0 ? slopes[channel] * x : x;
      case Kind::kSigmoid:
        return math::Sigmoid<float>()(x);
      case Kind::kSwish:
        return math::Silu<float>()(x);
      case Kind::kGelu:
        return math::Gelu<float>()(x);
      case Kind::kGeluTanh:
        return math::GeluTanh<float>()(x);
      case Kind::kTanh:
        return std::tanh(x);
    }
    return x;
  }

  const float* bias = nullptr;      // one for each channel
  const float* residual = nullptr;  // laid out like the output
  const float* slopes = nullptr;    // one for each channel, for kPRelu
  fused::Activation activation = {};
};

// Applies an epilogue to `count` elements whose last axis is the channel. It may work in place.
void ApplyEpilogue(const PlaceContext& ctx, const Epilogue& epilogue, const float* input,
                   int64_t count, int64_t channels, float* output);

// Fills `out` by way of `compute(target, epilogue)`, which writes a tensor of shape `result`. A
// residual of another shape cannot be part of that epilogue, and is added afterwards.
void WithEpilogue(const PlaceContext& ctx, const DDim& result, fused::EpilogueInputs inputs,
                  const fused::Activation& activation, DenseTensor* out,
                  FunctionRef<void(float*, const Epilogue&)> compute);

// Copies a weight of shape [outer, channels, inner], with each channel times its `scale`, if any.
void PackWeight(const PlaceContext& ctx, const DenseTensor& weight, const DenseTensor* scale,
                int64_t channels, int64_t inner, DenseTensor* out);

}  // namespace scull
