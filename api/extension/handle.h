#pragma once

#include <atomic>
#include <memory>

#include "api/c/plugin.h"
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
  static Reference Of(const DenseTensor& tensor) {
    void* elements = const_cast<void*>(tensor.raw_data());
    auto* handle = new Handle(tensor);
    handle->data = elements;
    handle->place = tensor.buffer()->place.kind().data();
    handle->device = tensor.buffer()->place.index();
    return Reference(handle);
  }
  static Reference OfShape(const DenseTensor& tensor) {
    return Reference(new Handle(DenseTensor(tensor.dtype(), tensor.dims())));
  }
  static Reference OfType(DataType dtype) {
    auto* handle = new Handle(DenseTensor(dtype, {}));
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
  explicit Handle(const DenseTensor& tensor)
      : scull_op_tensor{.count = tensor.numel(),
                        .rank = tensor.rank(),
                        .dtype = static_cast<int32_t>(tensor.dtype()),
                        .place = "cpu"},
        tensor_(tensor) {
    dims = tensor_.dims().data();
  }

  const DenseTensor tensor_;
  mutable std::atomic<int> references_ = 1;
};

}  // namespace scull::plugins
