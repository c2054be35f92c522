#pragma once

namespace scull::fused {

// What a quantiser with one fixed scale does. The level of x is x * factor, held between `lowest`
// and `highest` and rounded, and it stands for level * step. Every level fits a signed byte.
struct Rounding {
  float factor = 0;  // 0 where there is no rounding
  float lowest = 0;
  float highest = 0;
  bool ties_to_even = false;  // else away from zero
  float step = 1;

  explicit operator bool() const { return factor != 0; }
};

}  // namespace scull::fused
