#pragma once

#include <string>
#include <vector>

#include "api/python/arrays.h"

namespace scull::python {

// Registers an op that calls scull._ops.call(type, arrays, attributes) for its list of outputs, and
// returns that type. Unless `like` is empty, they have the dtype and rank of that input.
std::string RegisterPythonOp(const std::string& name, const std::string& doc,
                             const std::vector<std::string>& inputs,
                             const std::vector<std::string>& outputs, const nb::dict& defaults,
                             const std::string& like);

}  // namespace scull::python
