#pragma once

#include <atomic>
#include <memory>

#include "api/c/plugin.h"
#include "framework/core/device_context.h"
#include "framework/core/tensor.h"

namespace scull::plugins {

// A tensor as a plug-in holds it: the public description, with the owner of the elements behind it.
class Handle : public scull_op_tensor {
 public:
  struct Releaser {
    void operator()(const Handle* handle) const { handle->Release(); }
  };
  using Reference = std::unique_ptr<const Handle, Releaser>;

  // For a kernel, for a shape rule and for a dtype rule.
  static Reference Of(const DenseTensor& tensor) { return WithData(new Handle(tensor)); }
  static Reference Allocated(const DeviceContext& device, DataType dtype, const DDim& dims) {
    std::unique_ptr<Handle> handle(new Handle(dtype, dims));
    device.Alloc(&handle->tensor_);
    return WithData(handle.release());
  }
  static Reference OfShape(const DenseTensor& tensor) {
    return Reference(new Handle(tensor.dtype(), tensor.dims()));
  }
  static Reference OfType(DataType dtype) {
    auto* handle = new Handle(dtype, DDim());
    handle->dims = nullptr;
    handle->count = handle->rank = -1;
    return Reference(handle);
  }

  static const DenseTensor& TensorOf(const scull_op_tensor* handle) {
    SCULL_ENFORCE(handle != nullptr, "a tensor is NULL");
    return static_cast<const Handle*>(handle)->tensor_;
  }

  void Retain() const { references_.fetch_add(1, std::memory_order_relaxed); }
  void Release() const {
    // The sole owner has nobody to race with, and saves the atomic step.
    if (references_.load(std::memory_order_acquire) == 1 ||
        references_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete this;
    }
  }

 private:
  template <typename... Arguments>
  explicit Handle(const Arguments&... arguments) : scull_op_tensor{}, tensor_(arguments...) {
    dims = tensor_.dims().data();
    count = tensor_.numel();
    rank = tensor_.rank();
    dtype = static_cast<int32_t>(tensor_.dtype());
    place = "cpu";
  }

  static Reference WithData(Handle* handle) {
    Reference owner(handle);
    handle->data = const_cast<void*>(handle->tensor_.raw_data());
    handle->place = handle->tensor_.buffer()->place.kind().data();
    handle->device = handle->tensor_.buffer()->place.index();
    return owner;
  }

  DenseTensor tensor_;
  mutable std::atomic<int> references_ = 1;
};

}  // namespace scull::plugins
