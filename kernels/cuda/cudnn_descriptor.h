#pragma once

// Everything in cuDNN's graph interface is a descriptor: make it, set attributes, finalise it.

#include <span>
#include <vector>

#include "kernels/cuda/status.h"

namespace scull {

// Throws for a failure, and returns false for a refusal.
inline bool IsAccepted(cudnnStatus_t status, const char* action) {
  if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED) return false;
  CheckCudnn(status, action);
  return true;
}

class CudnnDescriptor {
 public:
  using Name = cudnnBackendAttributeName_t;
  using Type = cudnnBackendAttributeType_t;

  explicit CudnnDescriptor(cudnnBackendDescriptorType_t type) {
    cudnnBackendDescriptor_t made = nullptr;
    CheckCudnn(cudnnBackendCreateDescriptor(type, &made), kAction);
    handle_.reset(made, cudnnBackendDestroyDescriptor);
  }

  cudnnBackendDescriptor_t get() const { return handle_.get(); }

  template <typename T>
  CudnnDescriptor& SetList(Name name, Type type, std::span<T> values) {
    is_refused_ |= !IsAccepted(
        cudnnBackendSetAttribute(get(), name, type, std::ssize(values), values.data()), kAction);
    return *this;
  }
  CudnnDescriptor& Set(Name name, Type type, auto value) {
    return SetList(name, type, std::span(&value, 1));
  }
  CudnnDescriptor& Set(Name name, const DDim& values) {
    return SetList(name, CUDNN_TYPE_INT64, std::span(values.begin(), values.end()));
  }
  // It keeps the part alive, and is refused if that was.
  CudnnDescriptor& SetPart(Name name, const CudnnDescriptor& part) {
    is_refused_ |= parts_.emplace_back(part).is_refused_;
    return is_refused_ ? *this : Set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, part.get());
  }

  CudnnDescriptor& Finalize() {
    if (is_refused_) return *this;
    // An engine that does not suit a graph may also call it a bad parameter.
    const cudnnStatus_t status = cudnnBackendFinalize(get());
    is_refused_ =
        CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_BAD_PARAM || !IsAccepted(status, kAction);
    return *this;
  }
  bool is_refused() const { return is_refused_; }

  // Fills in as many values as it has, and returns those.
  template <typename T>
  std::span<T> Get(Name name, Type type, std::span<T> values) const {
    int64_t count = 0;
    CheckCudnn(
        cudnnBackendGetAttribute(get(), name, type, std::ssize(values), &count, values.data()),
        kAction);
    return values.first(std::min<size_t>(count, values.size()));
  }
  std::vector<CudnnDescriptor> GetParts(Name name, cudnnBackendDescriptorType_t type,
                                        int most) const {
    std::vector<CudnnDescriptor> parts;
    std::vector<cudnnBackendDescriptor_t> handles;
    for (int i = 0; i < most; ++i) handles.push_back(parts.emplace_back(type).get());
    parts.erase(
        parts.begin() + std::ssize(Get(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::span(handles))),
        parts.end());
    return parts;
  }

 private:
  static constexpr const char* kAction = "planning a convolution";

  std::vector<CudnnDescriptor> parts_;
  std::shared_ptr<void> handle_;
  bool is_refused_ = false;
};

}  // namespace scull
