// Custom ops that were written for Paddle. They do what relu and scale do, under other names.

#include "paddle/extension.h"

template <typename Function>
std::vector<paddle::Tensor> Map(const paddle::Tensor& x, Function function) {
  paddle::Tensor out = paddle::empty_like(x);
  std::transform(x.data<float>(), x.data<float>() + x.numel(), out.data<float>(), function);
  return {out};
}

std::vector<paddle::Tensor> Ramp(const paddle::Tensor& x) {
  return Map(x, [](float value) { return std::max(value, 0.0F); });
}

std::vector<paddle::Tensor> Gauge(const paddle::Tensor& x, float factor, float bias) {
  return Map(x, [&](float value) { return factor * value + bias; });
}

PD_BUILD_OP(ramp).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(Ramp));

PD_BUILD_OP(gauge)
    .Inputs({"X"})
    .Outputs({"Out"})
    .Attrs({"gauge: float", "bias: float"})
    .SetKernelFn(PD_KERNEL(Gauge));
