#pragma once

#include "framework/core/variable.h"

namespace scull {

// Gives `to` the tensor, array or selected rows in `from`, sharing their buffers. Returns false,
// and leaves `to` alone, if `from` holds anything else.
bool ShareValue(const Variable& from, Variable& to);

}  // namespace scull
