// Operations along the dense rows of a matrix. `out` may be `in`.
#pragma once

#include "kernels/cpu/simd/common.h"

namespace scull::simd {

// As in Paddle, a value counts as at most 64 below the maximum of its row.
void Softmax(const float* in, int64_t rows, int64_t columns, float* out);

// `scale` and `bias` have one value for each column, and may be null.
void LayerNorm(const float* in, int64_t rows, int64_t columns, float epsilon, const float* scale,
               const float* bias, float* out);

// The position of each row's first largest element. A NaN never wins.
void FindLargest(const float* in, int64_t rows, int64_t columns, int64_t* out);

// One step of an LSTM. `gates` holds the input, forget, candidate and output gates before their
// activations, `size` floats each. Updates `cell`.
void LstmStep(const float* gates, int64_t size, float* cell, float* hidden);

}  // namespace scull::simd
