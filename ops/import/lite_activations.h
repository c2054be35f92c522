#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "framework/registry/op_desc.h"

namespace scull {

// The op for a fused activation, with the attributes that Paddle-Lite has renamed.
OpDesc TakeActivation(OpDesc& op, const std::string& type);

// The converter fuses one activation after another into a convolution, and `act_type` names only
// the last. The attributes that it set for the others are still there.
std::vector<std::string> EarlierActivations(const OpDesc& conv, std::string_view last);

}  // namespace scull
