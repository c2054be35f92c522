#pragma once

#include "framework/registry/execution_context.h"

namespace scull {

// Throws unless flash_attn takes these shapes, with the op's attributes and the mask in this slot.
void CheckFlashAttention(const ExecutionContext& context, const DDim& q, const DDim& k,
                         const DDim& v, const char* mask_slot);

}  // namespace scull
