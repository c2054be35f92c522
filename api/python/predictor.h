#pragma once

#include <optional>
#include <tuple>

#include "api/python/arrays.h"

namespace scull::python {

// A tensor's name, dtype and shape, as TensorInfo takes them.
using Description = std::tuple<std::string, std::optional<std::string>, std::optional<LongList>>;
Description Describe(const std::string& name, DataType dtype, const std::optional<LongList>& dims);

void BindPredictor(nb::module_& module);

}  // namespace scull::python
