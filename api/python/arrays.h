#pragma once

// Between Python's values and Scull's.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "framework/core/tensor.h"
#include "framework/registry/op_desc.h"

namespace scull::python {

namespace nb = nanobind;

using Array = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

// Throws if the other side has no such type.
DataType FromDlpack(nb::dlpack::dtype dtype);
nb::dlpack::dtype ToDlpack(DataType dtype);

// Valid while the array lives.
DenseTensor Borrow(const Array& array);
DenseTensor CopyOf(const Array& array);

// A copy on the CPU in a dtype that NumPy has. It needs no GIL.
DenseTensor Detach(const DenseTensor& tensor);
// Takes over what Detach gave.
nb::object ToNumpy(DenseTensor detached);

AttributeMap ToAttributes(const nb::dict& values);
nb::object ToPython(const Attribute& attribute);

}  // namespace scull::python
