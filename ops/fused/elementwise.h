// What the kernels of every place read from the attributes of the element-wise private ops.
#pragma once

#include "ops/fused/binary_op.h"
#include "ops/fused/epilogue.h"

namespace scull::fused {

// Of _activate.
struct ActivationSpec {
  explicit ActivationSpec(const ExecutionContext& context) : activation(ActivationOf(context)) {}

  Activation activation;
};

// Of _binary.
struct SCULL_API BinarySpec : ActivationSpec {
  explicit BinarySpec(const ExecutionContext& context);

  BinaryOp op;
};

// Says that Out can take the buffer of the input added last. A pass names such inputs in the
// attribute `may_overwrite`, if nothing will read them again.
void MayBeOverwritten(OpBuilder& op);

}  // namespace scull::fused
