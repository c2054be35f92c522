#pragma once

#include <cmath>

#include "kernels/common/device/floats.h"
#include "kernels/common/nn/activation_functors.h"
#include "ops/fused/epilogue.h"

namespace scull {

// Apart, so that a kernel that unrolls its epilogue does not hold many copies of them.
SCULL_NOINLINE SCULL_DEVICE inline float SmoothActivation(fused::ActivationKind kind, float x) {
  using Kind = fused::ActivationKind;
  if (kind == Kind::kSigmoid) return math::Sigmoid<float>()(x);
  if (kind == Kind::kSwish) return math::Silu<float>()(x);
  if (kind == Kind::kGelu) return math::Gelu<float>()(x);
  return kind == Kind::kGeluTanh ? math::GeluTanh<float>()(x) : std::tanh(x);
}

// What follows a convolution or a matrix product: activation(result + bias + residual).
struct Epilogue {
  bool is_empty() const { return !bias && !residual && activation.is_identity(); }
  bool is_aligned_for_four() const { return SuitsFours(0, bias, residual); }
  Epilogue From(int64_t first) const { return {bias, residual.From(first), slopes, activation}; }

  // For the output's elements from the i-th on.
  template <int N>
  SCULL_DEVICE Lanes<N> Apply(Lanes<N> x, int64_t i, int64_t channel) const {
    const auto add = [&x](const Lanes<N>& more) {
      for (int k = 0; k < N; ++k) x[k] += more[k];
    };
    if (bias) add(bias.Load<N>(channel));
    if (residual) add(residual.Load<N>(i));
    for (int k = 0; k < N; ++k) {
      x[k] = activation.scale * Activate(x[k], channel + k) + activation.shift;
    }
    return x;
  }

  SCULL_DEVICE float Activate(float x, int64_t channel) const {
    using Kind = fused::ActivationKind;
    const auto [kind, alpha, beta, scale, shift] = activation;
    if (kind == Kind::kIdentity) return x;
    if (kind == Kind::kClip) return math::Clip<float>{alpha, beta}(x);
    if (kind == Kind::kHardSwish) return x * math::HardSigmoid<float>{alpha, beta}(x);
    if (kind == Kind::kHardSigmoid) return math::HardSigmoid<float>{alpha, beta}(x);
    if (kind == Kind::kLeakyRelu) return x < 0 ? alpha * x : x;
    if (kind == Kind::kPRelu) return x < 0 ? slopes[channel] * x : x;
    return SmoothActivation(kind, x);
  }

  Floats bias = {};      // one for each channel
  Floats residual = {};  // laid out like the output
  Floats slopes = {};    // one for each channel, for kPRelu
  fused::Activation activation = {};
};

// Applies an epilogue to `count` elements whose last axis is the channel. It may work in place.
void ApplyEpilogue(const PlaceContext& ctx, const Epilogue& epilogue, Floats input, int64_t count,
                   int64_t channels, FloatOutput output);

// Fills `out` by way of `compute(target, epilogue)`, which writes a tensor of shape `result`. A
// residual of another shape cannot be part of that epilogue, and is added afterwards.
void WithEpilogue(const PlaceContext& ctx, const DDim& result, fused::EpilogueInputs inputs,
                  const fused::Activation& activation, DenseTensor* out,
                  FunctionRef<void(FloatOutput, const Epilogue&)> compute);

// The tensor itself if it has that dtype, and otherwise a copy.
DenseTensor InPrecision(const PlaceContext& ctx, const DenseTensor& tensor, DataType dtype);

// Makes room for a packed weight.
FloatOutput AllocPacked(const PlaceContext& ctx, int64_t count, DenseTensor* out);

}  // namespace scull
