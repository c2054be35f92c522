#include "kernels/cuda/cuda_context.h"

#include <new>
#include <vector>

#include "framework/core/device_registry.h"
#include "kernels/common/device/library.h"
#include "kernels/cuda/cuda_queue.h"
#include "kernels/cuda/gpu_check.h"
#include "kernels/cuda/host_copies.h"
#include "kernels/cuda/on_gpu.h"

namespace scull {
namespace {

std::unique_ptr<DeviceContext> MakeContext(const Place& place, const DeviceOptions& options) {
  return std::make_unique<CUDAContext>(place, options);
}

[[maybe_unused]] const bool kRegistered = RegisterDevice(CUDAContext::kKind, MakeContext);
[[maybe_unused]] const bool kHasQueue =
    RegisterQueueGetter(CUDAContext::kKind, [](const DeviceContext& context) -> DeviceQueue& {
      return static_cast<const CUDAContext&>(context).queue();
    });

}  // namespace

struct CUDAContext::State {
  explicit State(const Place& place) : queue(place) {}

  std::shared_ptr<Buffer> index_fault = NewPinnedBuffer(sizeof(detail::GpuIndexFault));
  PinnedRing ring;
  std::vector<std::shared_ptr<Buffer>> staging;  // kept, because pinning is slow
  // Made on first use: each takes a while, and memory.
  Owned<cublasHandle_t, cublasDestroy> cublas;
  Owned<cudnnHandle_t, cudnnDestroy> cudnn;
  detail::CudaQueue queue;
};

CUDAContext::CUDAContext(const Place& place, const DeviceOptions& options)
    : DeviceContext(place), allow_tf32_(options.allow_tf32) {
  OpenGpu(place);
  state_ = std::make_unique<State>(place);
  set_index_fault(new (state_->index_fault->data) detail::GpuIndexFault);
}

CUDAContext::~CUDAContext() {
  const detail::OnGpu on_gpu(place().index());
  state_.reset();  // the queue goes first, and waits for work that may use the rest
}

detail::CudaQueue& CUDAContext::queue() const { return state_->queue; }

cudaStream_t CUDAContext::stream() const { return queue().current_stream(); }

cublasContext* CUDAContext::cublas_handle() const {
  cudaStream_t current = stream();
  if (!state_->cublas) {
    cublasHandle_t handle = nullptr;
    CheckCublas(cublasCreate(&handle), "starting");
    decltype(State::cublas) owned(handle);
    CheckCublas(cublasSetStream(handle, current), "setting the stream");
    CheckCublas(
        cublasSetMathMode(handle, allow_tf32_ ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH),
        "setting the precision");
    state_->cublas = std::move(owned);
  }
  return state_->cublas.get();
}

cudnnContext* CUDAContext::cudnn_handle() const {
  cudaStream_t current = stream();
  if (!state_->cudnn) {
    cudnnHandle_t handle = nullptr;
    CheckCudnn(cudnnCreate(&handle), "starting");
    decltype(State::cudnn) owned(handle);
    CheckCudnn(cudnnSetStream(handle, current), "setting the stream");
    state_->cudnn = std::move(owned);
  }
  return state_->cudnn.get();
}

std::shared_ptr<Buffer> CUDAContext::NewBuffer(size_t bytes) const {
  return queue().NewBuffer(bytes);
}

void CUDAContext::Copy(void* target, const void* source, size_t bytes) const {
  if (bytes == 0) return;
  CheckCuda(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToDevice, stream()),
            "copying on the GPU");
}

void CUDAContext::CopyFromHost(void* target, const void* source, size_t bytes) const {
  state_->ring.Send(static_cast<char*>(target), static_cast<const char*>(source), bytes, stream());
}

void CUDAContext::CopyToHost(void* target, const void* source, size_t bytes) const {
  if (bytes == 0) return;
  state_->ring.Receive(static_cast<char*>(target), static_cast<const char*>(source), bytes,
                       stream());
}

void CUDAContext::Wait() const {
  queue().Wait();
  state_->ring.Rewind();
}

void CUDAContext::ReturnFreeMemory() const {
  queue().ReturnFreeMemory();
  state_->staging.clear();
}

std::shared_ptr<Buffer> CUDAContext::NewStagingBuffer(size_t bytes) const {
  constexpr size_t kMostKept = 8;
  for (const std::shared_ptr<Buffer>& kept : state_->staging) {
    if (kept.use_count() == 1 && kept->size == bytes) return kept;
  }
  stream();  // pinned memory belongs to the current GPU
  if (state_->staging.size() == kMostKept) state_->staging.erase(state_->staging.begin());
  return state_->staging.emplace_back(NewPinnedBuffer(bytes));
}

std::unique_ptr<Fence> CUDAContext::Upload(void* target, const void* staged, size_t bytes) const {
  CheckCuda(cudaMemcpyAsync(target, staged, bytes, cudaMemcpyHostToDevice, stream()),
            "copying to the GPU");
  return NewFence(stream());
}

PlanCache& PlansOf(const CUDAContext& ctx) { return ctx.queue().plans(); }

}  // namespace scull
