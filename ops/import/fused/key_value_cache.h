#pragma once

#include "ops/import/fused/heads.h"

namespace scull {

// The cache of one layer of fused_multi_transformer: [2, batch, heads, positions, size].
//
// It keeps the layout of Paddle's GPU kernels, so that a cache can pass between the two: the keys
// of a head are really [size / lanes, positions, lanes], where the lanes fill 16 bytes.
class KeyValueCache {
 public:
  KeyValueCache(Expansion& e, const Operand& cache);

  // Replaces the first `count` positions with the keys and values of `heads`, or only those that
  // `chosen`, of [batch or 1, 1, count, 1], marks. `heads` then holds all of the `count`.
  void Update(Heads& heads, const Operand& count, const Operand& chosen);

  Operand Whole();

 private:
  Operand WithStart(const Operand& x, int axis, const Operand& count, const Operand& start);

  Expansion& e_;
  int lanes_;
  Operand cache_;
  Operand keys_;  // [batch, heads, size / lanes, positions, lanes]
  Operand values_;
};

}  // namespace scull
