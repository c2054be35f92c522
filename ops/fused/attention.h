// Fused attention.
//
// _attention(Q, K, V, Masks list) -> Out
//   result_scale * softmax(scale * factor * Q K' + Masks) V, where the axes before the last two
//   broadcast as in a product. The last of those is the heads'. Axis i of Out is axis order[i] of
//   that result. Q is seen through the attributes below, and K and V likewise:
//     q_cut      empty, or {axis, index, parts}: one of that many equal parts along that axis. With
//                0 parts it is one position
//     q_order    the axes of that, in order. It leaves out the axis of the cut to drop it
//     k_repeats  how many neighbouring heads each head stands for
//   With `is_flash` the shapes are held to flash_attn's rule, which also sets the repeats.
// _unrepeated(X) -> Out, Repeats, FullShape
//   Stands for X tiled or expanded by `sizes`, and then reshaped to `shape`, which makes FullShape.
//   If that only repeats each position of `axis`, Out is the tensor without the repeats, and a view
//   of X. A pass cannot know this, so otherwise Out is the whole tensor, and Repeats is 1.
#pragma once

#include <array>

#include "ops/tensor/walk.h"

namespace scull::fused {

inline constexpr size_t kMostMasks = 2;

struct SCULL_API AttentionSpec {
  explicit AttentionSpec(const ExecutionContext& context);
  std::string Describe() const;

  // Where the matrices of a tensor lie.
  struct Operand {
    int64_t first = 0;
    DDim strides;         // along `batch`, then the rows and the columns
    int64_t repeats = 1;  // of each head
  };

  DDim batch;  // never empty; its last axis is the heads'
  int64_t queries, keys, size, value_size;
  float scale, result_scale;
  bool causal;
  Operand q, k, v, out;
  std::array<Operand, kMostMasks> masks;
  DDim result;
};

struct SCULL_API UnrepeatedSpec {
  explicit UnrepeatedSpec(const ExecutionContext& context);

  Walk walk;  // through X, for the whole tensor
  DDim full, result;
  int64_t repeats = 1;
};

}  // namespace scull::fused
