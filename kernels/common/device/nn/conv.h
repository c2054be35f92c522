#pragma once

#include <memory>
#include <string>

#include "kernels/common/device/epilogue.h"
#include "kernels/common/device/library.h"

namespace scull {

// Chooses how a device computes one float32 convolution, plain or fused.
class ConvPlan {
 public:
  ConvPlan(const PlaceContext& ctx, const ConvSpec& conv);

  void Run(const PlaceContext& ctx, const float* input, const float* filter,
           const Epilogue& epilogue, float* output) const;
  std::string Describe() const;

 private:
  enum class Method { kDirect, kDepthwise, kProduct, kLibrary };

  void PlanProduct();
  void PlanLibrary(const PlaceContext& ctx);
  const float* InnerInput(const PlaceContext& ctx, const float* input, DenseTensor* copy) const;
  void Multiply(const PlaceContext& ctx, const float* input, const float* filter,
                const Epilogue& epilogue, float* output) const;
  bool RunLibrary(const PlaceContext& ctx, const float* input, const float* filter,
                  const Epilogue& epilogue, float* output) const;

  ConvSpec conv_;
  mutable Method method_ = Method::kDirect;  // a library may decline only when it is run
  ConvSpec inner_;  // the same convolution, of the input as Resample leaves it
  bool resamples_ = false;
  SlidingWindow sampling_;
  std::unique_ptr<LibraryConv> library_;
};

}  // namespace scull
