#pragma once

#include <cublasLt.h>

#include "framework/core/device_queue.h"
#include "kernels/common/device/library.h"
#include "kernels/cuda/status.h"

namespace scull::detail {

// A stream, and the memory pool that is ordered with it.
class CudaQueue final : public DeviceQueue {
 public:
  explicit CudaQueue(const Place& place);
  ~CudaQueue();

  // Makes the GPU this thread's current one.
  cudaStream_t current_stream() const;
  void* stream() override { return current_stream(); }

  std::shared_ptr<Buffer> NewBuffer(size_t bytes) { return Allocate(bytes, false); }
  std::shared_ptr<Buffer> NewBufferForOthers(size_t bytes) override {
    return Allocate(bytes, true);
  }
  void Wait() const;
  void ReturnFreeMemory() const;

  cublasLtHandle_t cublas_lt_handle();
  PlanCache& plans() { return plans_; }

 private:
  struct Lasting;

  std::shared_ptr<Buffer> Allocate(size_t bytes, bool is_for_others);

  Place place_;
  std::shared_ptr<Lasting> lasting_;
  Owned<cublasLtHandle_t, cublasLtDestroy> cublas_lt_;
  PlanCache plans_;
};

}  // namespace scull::detail
