#pragma once

// From the command line's -i, --lod and --shape to tensors.

#include <string>
#include <vector>

#include "api/cli/commands.h"
#include "api/cli/named_model.h"

namespace scull::cli {

// The tensors that -i names.
NamedTensors ReadInputs(const Predictor& predictor, const NamedModel& model,
                        const RunArguments& arguments);

// Throws what to add to the command line if an input is missing.
void RequireAllInputs(const Predictor& predictor, const NamedTensors& given);

// Adds the offsets that --lod gives.
void SetLoDs(const Predictor& predictor, const RunArguments& arguments, NamedTensors& inputs);

// Sets of inputs to time: the files given, and made-up values for the rest. An input that has
// several shapes takes the next one in each set.
std::vector<NamedTensors> MakeInputSets(const Predictor& predictor, const NamedModel& model,
                                        const RunArguments& arguments,
                                        const std::vector<std::string>& shapes);

}  // namespace scull::cli
