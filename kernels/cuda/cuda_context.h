#pragma once

// The context that a CUDA kernel gets. The target scull::cuda gives nvcc the options that it needs:
// --extended-lambda and --expt-relaxed-constexpr.

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <memory>

#include "framework/core/device_context.h"

struct cublasContext;
struct cudnnContext;

namespace scull {
namespace detail {
class CudaQueue;
}

// Throws an Error that names `action` unless the status is cudaSuccess.
SCULL_API void CheckCuda(cudaError_t status, const char* action);

// One stream on one GPU, and a memory pool that is ordered with it.
class SCULL_API CUDAContext final : public DeviceContext {
 public:
  static constexpr std::string_view kKind = "cuda";

  CUDAContext(const Place& place, const DeviceOptions& options);
  ~CUDAContext() override;

  // These three make the GPU this thread's current one. The handles work on the stream.
  cudaStream_t stream() const;
  cublasContext* cublas_handle() const;
  cudnnContext* cudnn_handle() const;

  bool allow_tf32() const { return allow_tf32_; }

  // Queues `functor(i)` for each i in [0, count). `cost` matters only on the CPU.
  template <typename Functor>
  void Launch(int64_t count, const Functor& functor, double cost = 1) const;

  // Queues a __global__ function. Throws if the GPU refuses it.
  template <typename... Parameters, typename... Arguments>
  void LaunchGrid(void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
                  const Arguments&... arguments) const {
    cudaLaunchConfig_t config{};
    config.gridDim = blocks;
    config.blockDim = threads;
    config.stream = stream();
    CheckCuda(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
  }

  std::shared_ptr<Buffer> NewBuffer(size_t bytes) const override;
  void Copy(void* target, const void* source, size_t bytes) const override;
  void CopyFromHost(void* target, const void* source, size_t bytes) const override;
  void CopyToHost(void* target, const void* source, size_t bytes) const override;
  void Wait() const override;
  void ReturnFreeMemory() const override;
  std::shared_ptr<Buffer> NewStagingBuffer(size_t bytes) const override;
  std::unique_ptr<Fence> Upload(void* target, const void* staged, size_t bytes) const override;

  // Not for users.
  detail::CudaQueue& queue() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
  bool allow_tf32_;
};

#ifdef __CUDACC__

namespace detail {

inline constexpr int kCudaBlockSize = 256;
inline constexpr int64_t kMostCudaBlocks = 1 << 16;

// __grid_constant__ lets a functor index its own arrays without a copy for every thread.
template <typename Functor>
__global__ void __launch_bounds__(kCudaBlockSize)
    ForEachIndex(int64_t count, const __grid_constant__ Functor functor) {
  const int64_t step = int64_t{gridDim.x} * kCudaBlockSize;
#pragma unroll 1
  for (int64_t i = int64_t{blockIdx.x} * kCudaBlockSize + threadIdx.x; i < count; i += step) {
    functor(i);
  }
}

}  // namespace detail

template <typename Functor>
void CUDAContext::Launch(int64_t count, const Functor& functor, double /*cost*/) const {
  if (count <= 0) return;
  const int64_t blocks =
      std::min((count - 1) / detail::kCudaBlockSize + 1, detail::kMostCudaBlocks);
  LaunchGrid(detail::ForEachIndex<Functor>, static_cast<unsigned>(blocks), detail::kCudaBlockSize,
             count, functor);
}

#endif

}  // namespace scull
