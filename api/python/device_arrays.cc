#include "api/python/device_arrays.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "api/python/gil.h"
#include "framework/core/device_queue.h"
#include "framework/registry/op_registry.h"
#include "framework/registry/operator.h"

namespace scull::python {
namespace {

using AnyArray = nb::ndarray<nb::ro>;

DeviceContext& ContextOf(const std::string& place) {
  return *DeviceContextPool::Instance().Get(Place::Parse(place));
}

DenseTensor Gathered(const DenseTensor& memory, const DDim& dims, const DDim& strides,
                     int64_t first) {
  Scope scope;
  *scope.Var("x")->GetMutable<DenseTensor>() = memory;
  const AttributeMap attrs{
      {"dims", vectorize(dims)}, {"strides", vectorize(strides)}, {"first", first}};
  OpRegistry::CreateOp({"_strided_view", {{"X", {"x"}}}, {{"Out", {"out"}}}, attrs}, Origin::kFile)
      ->Run(scope, memory.place());
  return scope.Var("out")->Get<DenseTensor>();
}

// The array's maker has been told the stream of ContextOf(place), and has put its work ahead in it.
DenseTensor Import(const AnyArray& array, const std::string& place) {
  const DeviceContext& context = ContextOf(place);
  const DDim dims(std::span(array.shape_ptr(), array.ndim()));
  const DDim strides(std::span(array.stride_ptr(), array.ndim()));
  int64_t lowest = 0, highest = dims.Product() > 0 ? 0 : -1;
  for (int axis = 0; axis < dims.size() && highest >= 0; ++axis) {
    (strides[axis] < 0 ? lowest : highest) += (dims[axis] - 1) * strides[axis];
  }
  DenseTensor memory(FromDlpack(array.dtype()), {highest - lowest + 1});
  auto* start = static_cast<char*>(const_cast<void*>(array.data())) +
                lowest * static_cast<int64_t>(array.itemsize());
  memory.ResetBuffer(std::make_shared<Buffer>(
      Buffer{start, memory.bytes(), context.place(), std::make_shared<AnyArray>(array)}));
  DenseTensor tensor = Gathered(memory, dims, strides, -lowest);  // a view, if it is dense
  const WithoutGil released;
  context.Wait();
  return tensor;
}

DenseTensor CompleteCopy(const DenseTensor& tensor) {
  const DeviceContext& context = *DeviceContextPool::Instance().Get(tensor.place());
  DenseTensor copy = CopyForOthers(context, tensor);
  const WithoutGil released;
  context.Wait();
  return copy;
}

// Its elements are complete, so the reader's stream has nothing to wait for.
nb::ndarray<> Export(const DenseTensor& tensor, int device_type) {
  const std::vector<size_t> shape(tensor.dims().begin(), tensor.dims().end());
  const nb::capsule owner(new DenseTensor(tensor),
                          [](void* held) noexcept { delete static_cast<DenseTensor*>(held); });
  return {const_cast<void*>(tensor.raw_data()),
          shape.size(),
          shape.data(),
          owner,
          nullptr,
          ToDlpack(tensor.dtype()),
          device_type,
          tensor.place().index()};
}

}  // namespace

void BindDeviceArrays(nb::module_& module) {
  module.def("stream_of", [](const std::string& place) {
    return reinterpret_cast<uintptr_t>(StreamOf(ContextOf(place)));
  });
  nb::class_<DenseTensor>(module, "Tensor")
      .def_static("from_dlpack", Import)
      .def("to_dlpack", Export)
      .def("shape", [](const DenseTensor& self) { return vectorize(self.dims()); })
      .def("dtype", [](const DenseTensor& self) { return ToString(self.dtype()); })
      .def("place", [](const DenseTensor& self) { return ToString(self.place()); })
      .def("copy", CompleteCopy)
      .def("numpy", [](const DenseTensor& self) { return ToNumpy(Detach(self)); });
}

}  // namespace scull::python
