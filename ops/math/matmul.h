#pragma once

#include "framework/registry/execution_context.h"

namespace scull {

// The geometry of Out = alpha * X * Y: a batch of [rows, depth] by [depth, columns] products, all
// row-major. If Y is one matrix and X is not transposed, the whole batch is folded into `rows`.
struct SCULL_API MatmulSpec {
  // For matmul, matmul_v2, mul, addmm, and fc, whose X and Y are Input and W.
  explicit MatmulSpec(const ExecutionContext& context);
  // NumPy's matmul. A vector is never transposed.
  MatmulSpec(const DDim& x, const DDim& y, bool x_is_transposed, bool y_is_transposed);

  int64_t rows = 0, depth = 0, columns = 0;
  bool transpose_x = false, transpose_y = false;  // stored as [depth, rows]; as [columns, depth]
  int64_t x_stride = 0, y_stride = 0;             // from one stored row to the next
  DDim x_batch, y_batch, batch;                   // the first two broadcast to the third
  DDim out;
  double alpha = 1;
};

}  // namespace scull
