#pragma once

#include "framework/registry/op_builder.h"

namespace scull {

// The shapes of the first two inputs of an op, both padded with ones to the rank of the result.
struct SCULL_API BinaryShapes {
  // Follows the op's `axis`: where the shorter shape starts in the longer, or -1 for NumPy's rule.
  explicit BinaryShapes(const ExecutionContext& context);
  BinaryShapes(const DDim& x_dims, const DDim& y_dims, int64_t axis = -1);

  DDim x, y, out;
};

// The shape that the Alpha of a prelu has against its X.
SCULL_API DDim PReluAlphaShape(const ExecutionContext& context);

// The dtype of a function that gives `fallback` for integers.
DataType RealOr(DataType fallback, DataType dtype);

// What element-wise ops declare alike, for OpBuilder::With.
void UnarySlots(OpBuilder& op);       // X gives an Out of the same shape and dtype
void RealValuedSlots(OpBuilder& op);  // the same, but a complex X gives a real Out
void BinarySlots(OpBuilder& op);      // X and Y broadcast, and Y is read as X's dtype

}  // namespace scull
