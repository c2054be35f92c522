// softmax(scale * Q K' + masks) V, without ever holding all the scores.
#pragma once

#include <array>

#include "kernels/cpu/simd/common.h"

namespace scull::simd {

// A matrix for each head, wherever its elements lie. Any stride may be 0.
template <typename Float>
struct Matrices {
  Float* data = nullptr;
  int64_t row = 0, column = 0, head = 0;

  Matrices From(int64_t first_row, int64_t first_column = 0, int64_t first_head = 0) const {
    return {data + first_row * row + first_column * column + first_head * head, row, column, head};
  }
  Matrices Transposed() const { return {data, column, row, head}; }
  Float& operator()(int64_t r, int64_t c) const { return data[r * row + c * column]; }
};

// Heads of queries that share one head of keys and values. Only `size` may be 0.
struct Attention {
  int64_t heads = 1, queries = 0, keys = 0, size = 0, value_size = 0;
  float scale = 1, result_scale = 1;
  bool causal = false;  // the last query sees every key, and each one before it a key less

  Matrices<const float> q, k, v;               // a row for each query or key
  std::array<Matrices<const float>, 2> masks;  // queries by keys; unused without data
  Matrices<float> out;
};

Tasks SplitAttention(const Attention& attention);
void Attend(const Attention& attention, int64_t begin, int64_t end, float* scratch);

}  // namespace scull::simd
