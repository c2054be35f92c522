#pragma once

#include "api/python/arrays.h"

namespace scull::python {

// Tensors on a device, as the class _core.Tensor, and DLPack's way in and out of it.
void BindDeviceArrays(nb::module_& module);

}  // namespace scull::python
