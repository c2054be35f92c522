#pragma once

// What the recurrent kernels share: weights packed for the matrix product, and activations.

#include <cmath>
#include <optional>

#include "framework/core/cpu_context.h"
#include "framework/registry/kernel.h"
#include "kernels/cpu/simd/elementwise.h"
#include "kernels/cpu/simd/pack.h"

namespace scull::recurrent {

inline constexpr simd::Activation kSigmoid{simd::ActivationKind::kSigmoid};
inline constexpr simd::Activation kTanh{simd::ActivationKind::kTanh};
inline constexpr simd::Activation kRelu{simd::ActivationKind::kClip, 0, INFINITY};

inline void Activate(const simd::Activation& activation, const float* in, int64_t count,
                     float* out) {
  simd::Activate(activation, nullptr, in, out, 1, count, count);
}

class PackedMatrix {
 public:
  PackedMatrix(const DeviceContext& ctx, const simd::MatrixSource& source)
      : depth_(source.depth),
        columns_(source.columns),
        buffer_(ctx.NewBuffer(simd::PackedSize(depth_, columns_) * sizeof(float))) {
    simd::Pack(source, static_cast<float*>(buffer_->data));
  }

  int64_t depth() const { return depth_; }
  int64_t columns() const { return columns_; }

  // out = epilogue(in * this), for `rows` dense rows.
  void Multiply(const float* in, int64_t rows, const simd::Epilogue& epilogue, float* out) const {
    simd::Multiply({.rows = rows,
                    .depth = depth_,
                    .columns = columns_,
                    .a = in,
                    .a_stride = depth_,
                    .b = static_cast<const float*>(buffer_->data),
                    .c = out,
                    .c_stride = columns_,
                    .epilogue = epilogue});
  }

  // Roughly the nanoseconds that one row takes.
  double cost() const { return static_cast<double>(depth_ * columns_) / 16; }

 private:
  int64_t depth_;
  int64_t columns_;
  std::shared_ptr<Buffer> buffer_;
};

// The kernel of a Layer, whose constructor packs the weights in slot Layer::kWeights. Constant
// weights are packed once.
template <typename Layer>
class LayerKernel final : public OpKernel<float> {
  void Prepare(const ExecutionContext& c) override {
    if (!c.IsConstant(Layer::kWeights)) return constant_.reset();
    if (!constant_) constant_.emplace(c);
  }

  void Compute(const ExecutionContext& c) const override {
    constant_ ? constant_->Run(c) : Layer(c).Run(c);
  }

  std::optional<Layer> constant_;
};

}  // namespace scull::recurrent
