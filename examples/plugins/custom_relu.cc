// A custom op as it is written for Paddle. It builds unchanged into a plug-in for Scull.

#include "paddle/extension.h"

std::vector<paddle::Tensor> Relu(const paddle::Tensor& x) {
  PD_CHECK(x.is_cpu(), "x must be on the CPU");
  paddle::Tensor out = paddle::empty_like(x);
  const float* from = x.data<float>();
  float* to = out.data<float>();
  for (int64_t i = 0; i < x.numel(); ++i) to[i] = std::max(from[i], 0.0F);
  return {out};
}

PD_BUILD_OP(custom_relu).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(Relu));
