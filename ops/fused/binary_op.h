#pragma once

namespace scull::fused {

enum class BinaryOp { kAdd, kSubtract, kMultiply, kDivide };

}  // namespace scull::fused
