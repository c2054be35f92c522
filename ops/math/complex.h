#pragma once

// Rules for the dtype of an output that is the real or the complex kin of X.

#include "framework/core/complex_types.h"
#include "framework/registry/value_type.h"

namespace scull {

DataType PartTypeOfX(const TypeContext& context);
DataType ComplexTypeOfX(const TypeContext& context);

}  // namespace scull
