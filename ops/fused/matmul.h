// Fused matrix products.
//
// _pack_matrix(Matrix, Scale?) -> Out
//   Runs once, at load. Matrix is [depth, columns], or the reverse if `transposed`, and Scale
//   multiplies each column. Out is a vector whose size and layout are the kernel's own affair.
// _linear(X, Matrix, Bias?, Slopes?, Residual?) -> Out
//   X times a packed matrix. See epilogue.h.
// _matmul(X, Y) -> Out
//   matmul_v2 of two activations, times `alpha`.
// _lstm(Gates list, Matrix list, InitH, InitC) -> Out
//   The recurrent half of one LSTM layer, with one Gates and one Matrix for each direction. Gates
//   is [steps, batch, 4 * hidden]: the products of the input, with both biases. The layer's initial
//   states start at row `first_state` of the `states` rows of InitH and InitC.
#pragma once

#include "ops/fused/epilogue.h"

namespace scull::fused {

struct SCULL_API LinearSpec {
  explicit LinearSpec(const ExecutionContext& context);

  int64_t rows, depth, columns;
  DDim result;
  Activation activation;
};

// The attributes, rank and cost of an op that has a LinearSpec.
void WithLinear(OpBuilder& op);
int LinearRank(const TypeContext& context);
double LinearFlops(const ExecutionContext& context);

struct SCULL_API MatmulSpec {
  explicit MatmulSpec(const ExecutionContext& context);

  int64_t rows, depth, columns;
  DDim x_batch, y_batch, batch, result;
  bool transpose_y;
  float alpha;
};

}  // namespace scull::fused
