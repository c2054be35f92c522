#pragma once

#include "kernels/common/device/epilogue.h"

namespace scull {

// BatchedProduct (see gemm.h) for Floats. A and B have one dtype, and C has that or float32.
struct FloatProduct {
  struct Matrices {
    Floats data;
    int64_t row_stride;
    int64_t batch_stride = 0;
    bool transposed = false;
  };

  int64_t batch, rows, depth, columns;
  float alpha;
  Matrices a, b;
  FloatOutput c;
};

// A channel of the epilogue is a column of C.
void Multiply(const PlaceContext& ctx, const FloatProduct& product, const Epilogue& epilogue = {});

}  // namespace scull
