#pragma once

#include "framework/registry/execution_context.h"

namespace scull {

// An einsum as a batched matrix product. Each label is a batch, row, column or depth axis; the
// operands are gathered into that order, multiplied, and the product is scattered to Out.
struct SCULL_API EinsumSpec {
  explicit EinsumSpec(const ExecutionContext& context);

  // A dense tensor of shape `dims`, and where its elements lie in the op's own tensor.
  struct Arrangement {
    DDim dims, strides;
  };

  Arrangement x, y, product;  // a lone operand is multiplied by ones
  int64_t batch = 1, rows = 1, depth = 1, columns = 1;
  DDim out;
};

}  // namespace scull
