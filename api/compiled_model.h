#pragma once

#include <memory>

#include "api/model_io.h"
#include "api/predictor.h"
#include "framework/core/names.h"
#include "ops/passes/optimize.h"

namespace scull {

// A model made ready for one place: verified, lowered, optimised, and with its weights packed and
// placed. It never changes, so clones share it.
struct CompiledModel {
  Program program;
  NamedTensors weights;
  NameSet written;  // the persistable variables that ops write; other weights are constants
};

// Verifies a program as it was read, and brings it to the form that passes and the executor take.
SCULL_API Program Lower(Program program, const Limits& limits);

// `variable_weights` are left out of the result: the predictor supplies them at each run.
SCULL_API std::shared_ptr<const CompiledModel> Compile(const ModelSource& source,
                                                       const PredictorOptions& options,
                                                       const Predictor::DeviceSettings& settings,
                                                       const NameSet& variable_weights,
                                                       std::vector<PlainOp>* plain_ops = nullptr);

SCULL_API std::vector<TensorInfo> DescribeVariables(const Program& program,
                                                    const std::vector<std::string>& names);

}  // namespace scull
