// The product with a B that stays in int8 or float16. It lies in the panels of gemm.h.
#pragma once

#include "kernels/cpu/simd/gemm.h"

namespace scull::simd {

struct NarrowMatrix {
  const void* panels;
  bool is_half;         // and finite; or else int8
  const float* scales;  // one for each column
};

// The floats of scratch that it needs.
inline constexpr int64_t kNarrowDepthBlock = 256;
inline constexpr int64_t kNarrowScratch = kNarrowDepthBlock * 3 * kMaxLanes;

// `b` stands for `gemm.b`, and has more than one column. A must be plain.
void Multiply(const Gemm& gemm, const NarrowMatrix& b, int64_t first_panel, int64_t end_panel,
              float* scratch);

}  // namespace scull::simd
