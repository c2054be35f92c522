// Paddle ops that are wrong, each in one way. They are linked straight into paddle_test.

#include "paddle/extension.h"

using paddle::Tensor;
using Tensors = std::vector<Tensor>;

static Tensors Indices(const Tensor& x) { return {x.cast(paddle::DataType::INT32)}; }
static std::vector<paddle::DataType> IndexType(paddle::DataType) {
  return {paddle::DataType::INT64};
}

static Tensors Misbehave(const Tensor& x, const std::string& how) {
  PD_CHECK(how != "check", "it got ", x.numel(), " of ", x.dtype());
  PD_CHECK(how != "bare check");
  if (how == "throw") throw std::out_of_range("my own exception");
  if (how == "throw a number") throw 3;
  if (how == "none") return {};
  if (how == "two") return {x, x};
  if (how == "undefined") return {Tensor()};
  if (how == "dtype") return {x.cast(paddle::DataType::INT64)};
  if (how == "place") return {x.copy_to(paddle::GPUPlace(), true)};
  if (how == "slice") return {x.slice(0, 9)};
  if (how == "read") return {paddle::full({1}, *x.data<double>())};
  if (how == "dispatch") PD_DISPATCH_INTEGRAL_TYPES(x.dtype(), "counting", ([] {}));
  if (how == "index") return {paddle::gather(x, paddle::full({1}, 9, paddle::DataType::INT64))};
  if (how == "huge") return {paddle::empty({int64_t{1} << 40})};
  if (how == "through a copy") {
    Tensor first = paddle::empty({1}, paddle::DataType::INT32);
    const Tensor second = first;
    *first.mutable_data<float>() = std::numeric_limits<paddle::float16>::lowest();
    return {second};
  }
  return {x};
}

PD_BUILD_OP(narrow_indices)
    .Inputs({"X"})
    .Outputs({"Out"})
    .SetKernelFn(PD_KERNEL(Indices))
    .SetInferDtypeFn(PD_INFER_DTYPE(IndexType));

PD_BUILD_OP(misbehave)
    .Inputs({"X"})
    .Outputs({"Out"})
    .Attrs({"how: std::string"})
    .SetKernelFn(PD_KERNEL(Misbehave));

PD_BUILD_OP(lacks_attribute).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(Misbehave));

PD_BUILD_OP(unknown_attribute)
    .Inputs({"X"})
    .Outputs({"Out"})
    .Attrs({"how: text"})
    .SetKernelFn(PD_KERNEL(Misbehave));
