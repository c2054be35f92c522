#pragma once

// What the declarations of the ops that move elements have in common.

#include <string>

#include "framework/registry/op_builder.h"
#include "framework/registry/operator.h"

namespace scull {

// A list attribute that holds one size for each axis. Throws if one is negative.
DDim SizesFrom(const ExecutionContext& context, std::string_view attr);

// A list attribute of this length. Its numbers must fit in 32 bits, so that two can be multiplied.
Ints ListOf(const ExecutionContext& context, const char* attr, int length);

// Checks axes that may count from the end, and counts them from the start. Throws on a repeat.
DDim DistinctAxes(const DDim& dims, Ints axes);

// The tensor in `slot`, which must hold int32 or int64.
const DenseTensor& IndexInput(const ExecutionContext& context, std::string_view slot);

void CheckSameDataType(InputList tensors);

// Throws unless they have one dtype and one shape.
void CheckAlike(InputList tensors);

// Throws unless every position of `index` is one of `x`, but for its coordinate along `axis`.
void CheckAlongAxis(const DDim& x, const DDim& index, int axis);

// The shape of the parts of `x` whose leading coordinates lie along the last axis of `index`.
DDim RowsAt(const DDim& x, DDim index);

// Throws on overflow.
int64_t MultiplySizes(int64_t a, int64_t b);

// For upgrades. Does nothing if the slot is unused.
void MoveSlot(VariableNameMap& slots, std::string_view from, const std::string& to);

}  // namespace scull
