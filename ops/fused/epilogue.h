// The private ops that passes put in place of plain ones are declared in this folder. Their names
// start with an underscore, they are never written to a file. They work on float32; on a device
// each tensor may hold float16 instead, and the first input or the weight gives the result its
// dtype.
//
// Those that end with an epilogue compute activation(result + Bias + Residual):
//   Bias, Slopes   optional, one value for each channel (the last axis); Slopes is for kPRelu
//   Residual       optional. It broadcasts with the result by NumPy's rule, since a pass cannot
//                  know shapes, but nearly always has the same shape
//   activation     the five members of Activation, in order
#pragma once

#include <string_view>

#include "framework/registry/op_builder.h"
#include "ops/fused/activation.h"

namespace scull::fused {

struct EpilogueInputs {
  const DenseTensor *bias, *slopes, *residual;
};

inline const float* DataOrNull(const DenseTensor* tensor) {
  return tensor ? tensor->data<float>() : nullptr;
}

Attribute ToAttribute(const Activation& activation);
SCULL_API Activation ActivationOf(const ExecutionContext& context,
                                  std::string_view attr = "activation");

// Declares the attribute `activation`.
void WithActivation(OpBuilder& op);
// Declares the inputs Bias, Slopes and Residual, and then that attribute.
void WithEpilogue(OpBuilder& op);

// Throws unless the slot is unused or holds `count` floats.
void CheckVector(const ExecutionContext& context, std::string_view slot, int64_t count);

// Checks the epilogue's inputs, and gives Out the shape of the result, broadcast with Residual.
void SetEpilogueOutput(InferShapeContext& context, const DDim& result,
                       DataType dtype = DataType::kUndefined);

}  // namespace scull::fused
