#pragma once

// The parts of attention, on tensors of [batch, heads, length, size].

#include "ops/import/fused/expansion.h"

namespace scull {

struct Heads {
  Operand queries, keys, values;
  int shared = 0;  // if positive, keys and values have this many heads, and queries a multiple
};

// From [batch, length, heads, size], where the heads of the queries come first and the values'
// last.
Heads SplitHeads(Expansion& e, const Operand& all, int shared = 0);

// 1 / sqrt(size)
Operand UsualScale(Expansion& e, const Operand& size);

// Puts earlier keys and values, [2, batch, heads, length, size], before the new ones.
void PrependPast(Expansion& e, const Operand& past, Heads& heads);

// softmax(scale * queries keys' + mask) values, as [batch, length, heads * size].
Operand Attend(Expansion& e, const Heads& heads, const Operand& scale, const Operand& mask);

// Rotary embedding of x, which has rank 4. Each element turns with its neighbour, or else, in each
// of `parts` runs of the last axis, with the element half a run away.
Operand Rotate(Expansion& e, const Operand& x, const Operand& cosines, const Operand& sines,
               bool with_neighbour, int parts = 1);

}  // namespace scull
