#pragma once

// Shape rules that many families share.

#include "framework/registry/execution_context.h"
#include "framework/registry/value_type.h"

namespace scull {

// Out has the shape and dtype of X.
SCULL_API void SameAsX(InferShapeContext& context);

// The dtype of arithmetic on the inputs X and Y.
DataType PromotedTypeOf(const ExecutionContext& context);

// NumPy's rule: shapes meet at their last axes, and a size of 1 stretches.
SCULL_API DDim BroadcastShape(const DDim& a, const DDim& b);

// Throws unless the input stretches to this shape.
void CheckBroadcastsTo(const ExecutionContext& context, const char* slot, const DDim& dims);

// Rules for what is certain about an output. The first is for a product, whose factors must agree.
DataType TypeOfEither(ValueType a, ValueType b);
DataType PromotedOrUnknown(DataType x, DataType y);  // see PromotedType
DataType ChooseByFlag(const TypeContext& context, const char* attr, DataType yes, DataType no);
int HigherRank(int a, int b);
int RankOfProduct(const TypeContext& context);  // of the matrices X and Y

}  // namespace scull
