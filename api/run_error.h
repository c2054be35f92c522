#pragma once

// Errors of a run, in terms of what the user gave: the inputs, and the program before any pass.

#include "api/predictor.h"
#include "framework/registry/op_error.h"

namespace scull {

// Throws unless the input is set, with the declared dtype and rank and a sound LoD. Declared sizes
// are not checked: published models are run at sizes other than they declare.
void CheckInput(const TensorInfo& info, const DenseTensor& tensor);

// `program` is the one that was read, and `inputs` are what it was run on.
Error ExplainRunError(const OpError& error, const Program& program, const PredictorOptions& options,
                      const TensorArray& inputs);

}  // namespace scull
