#include "framework/registry/op_builder.h"
#include "ops/rules.h"

namespace scull {

// clang-format off
SCULL_PURE_OP(scale, "X * scale + bias, or (X + bias) * scale.")
    .Input("X")
    .Attr<float>("scale", 1).OrInput("ScaleTensor")
    .Attr<float>("bias", 0)
    .Attr<bool>("bias_after_scale", true)
    .Output("Out")
    .Elementwise()
    .Shape(SameAsX)
    .Pir({.operands = "X, scale"});
// clang-format on

}  // namespace scull
