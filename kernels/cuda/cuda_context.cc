#include "kernels/cuda/cuda_context.h"

#include <array>
#include <cstring>
#include <new>
#include <vector>

#include "framework/core/device_registry.h"
#include "framework/core/device_stream.h"
#include "kernels/cuda/gpu_check.h"
#include "kernels/cuda/status.h"

namespace scull {
namespace {

std::unique_ptr<DeviceContext> MakeContext(const Place& place, const DeviceOptions& options) {
  return std::make_unique<CUDAContext>(place, options);
}

[[maybe_unused]] const bool kRegistered = RegisterDevice(CUDAContext::kKind, MakeContext);
[[maybe_unused]] const bool kLendsItsStream =
    RegisterStreamGetter(CUDAContext::kKind, [](const DeviceContext& context) -> void* {
      return static_cast<const CUDAContext&>(context).stream();
    });

// For destructors, which any thread may run at any time, and which must leave it as it was.
class OnGpu {
 public:
  explicit OnGpu(int gpu) {
    if (cudaGetDevice(&earlier_) != cudaSuccess || earlier_ == gpu) earlier_ = -1;
    cudaSetDevice(gpu);
  }
  OnGpu(const OnGpu&) = delete;
  OnGpu& operator=(const OnGpu&) = delete;
  ~OnGpu() {
    if (earlier_ >= 0) cudaSetDevice(earlier_);
  }

 private:
  int earlier_ = -1;
};

// A stream and its pool. Each buffer holds on to them, because it may outlive its context.
struct Queue {
  explicit Queue(int gpu) : gpu(gpu) {
    cudaStream_t new_stream = nullptr;
    CheckCuda(cudaStreamCreateWithFlags(&new_stream, cudaStreamNonBlocking), "making a stream");
    stream.reset(new_stream);

    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = gpu;
    cudaMemPool_t new_pool = nullptr;
    CheckCuda(cudaMemPoolCreate(&new_pool, &properties), "making a memory pool");
    pool.reset(new_pool);
    // By default a pool gives its free memory back at every wait.
    uint64_t keep = UINT64_MAX;
    CheckCuda(cudaMemPoolSetAttribute(new_pool, cudaMemPoolAttrReleaseThreshold, &keep),
              "setting up a memory pool");
  }

  int gpu;
  Owned<cudaStream_t, cudaStreamDestroy> stream;
  Owned<cudaMemPool_t, cudaMemPoolDestroy> pool;
};

class EventFence final : public Fence {
 public:
  explicit EventFence(cudaStream_t stream) {
    cudaEvent_t event = nullptr;
    CheckCuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "making an event");
    event_.reset(event);
    CheckCuda(cudaEventRecord(event, stream), "recording an event");
  }

  void Wait() override { CheckCuda(cudaEventSynchronize(event_.get()), "waiting for a copy"); }

 private:
  Owned<cudaEvent_t, cudaEventDestroy> event_;
};

// With unified addressing, which every 64-bit process has, GPUs see it at the same address.
std::shared_ptr<Buffer> NewPinnedBuffer(size_t bytes) {
  void* data = nullptr;
  CheckCuda(
      cudaHostAlloc(&data, std::max<size_t>(bytes, 1), cudaHostAllocPortable | cudaHostAllocMapped),
      "pinning host memory");
  std::shared_ptr<void> owner(data, cudaFreeHost);
  return std::make_shared<Buffer>(Buffer{data, bytes, CPUPlace(), std::move(owner)});
}

// CUDA may wait for the whole stream before it copies ordinary memory, and copies pinned memory
// after the call has returned. Passing the bytes through pinned pages of our own avoids both.
class UploadRing {
 public:
  void Send(char* target, const char* source, size_t bytes, cudaStream_t stream) {
    while (bytes > 0) {
      if (used_ == kPageSize) TurnPage(stream);
      Page& page = pages_[current_];
      if (!page.memory) page.memory = NewPinnedBuffer(kPageSize);
      char* staged = static_cast<char*>(page.memory->data) + used_;
      const size_t part = std::min(bytes, kPageSize - used_);
      std::memcpy(staged, source, part);
      CheckCuda(cudaMemcpyAsync(target, staged, part, cudaMemcpyHostToDevice, stream),
                "copying to the GPU");
      used_ += (part + kAlignment - 1) / kAlignment * kAlignment;
      target += part;
      source += part;
      bytes -= part;
    }
  }

  // For when the stream is idle.
  void Rewind() { current_ = used_ = 0; }

 private:
  static constexpr size_t kPageSize = 2 << 20;
  static constexpr size_t kAlignment = 256;

  struct Page {
    std::shared_ptr<Buffer> memory;
    std::unique_ptr<Fence> sent;
  };

  void TurnPage(cudaStream_t stream) {
    pages_[current_].sent = std::make_unique<EventFence>(stream);
    current_ = (current_ + 1) % pages_.size();
    used_ = 0;
    if (pages_[current_].sent) pages_[current_].sent->Wait();
  }

  std::array<Page, 4> pages_;
  size_t current_ = 0;
  size_t used_ = 0;
};

}  // namespace

struct CUDAContext::State {
  std::shared_ptr<Queue> queue;
  std::shared_ptr<Buffer> index_fault;
  UploadRing ring;
  std::vector<std::shared_ptr<Buffer>> staging;  // kept, because pinning is slow
  // Made on first use: each takes a while, and memory.
  Owned<cublasHandle_t, cublasDestroy> cublas;
  Owned<cudnnHandle_t, cudnnDestroy> cudnn;
};

CUDAContext::CUDAContext(const Place& place, const DeviceOptions& options)
    : DeviceContext(place), state_(std::make_unique<State>()), allow_tf32_(options.allow_tf32) {
  OpenGpu(place);
  state_->queue = std::make_shared<Queue>(place.index());
  state_->index_fault = NewPinnedBuffer(sizeof(IndexFault));
  set_index_fault(new (state_->index_fault->data) IndexFault);
}

CUDAContext::~CUDAContext() {
  const OnGpu on_gpu(place().index());
  cudaStreamSynchronize(state_->queue->stream.get());  // queued work may use the pinned memory
  cudaMemPoolTrimTo(state_->queue->pool.get(), 0);
  state_.reset();
}

cudaStream_t CUDAContext::stream() const {
  CheckCuda(cudaSetDevice(place().index()), "selecting the GPU");
  return state_->queue->stream.get();
}

cublasContext* CUDAContext::cublas_handle() const {
  cudaStream_t queue = stream();
  if (!state_->cublas) {
    cublasHandle_t handle = nullptr;
    CheckCublas(cublasCreate(&handle), "starting");
    decltype(State::cublas) owned(handle);
    CheckCublas(cublasSetStream(handle, queue), "setting the stream");
    CheckCublas(
        cublasSetMathMode(handle, allow_tf32_ ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH),
        "setting the precision");
    state_->cublas = std::move(owned);
  }
  return state_->cublas.get();
}

cudnnContext* CUDAContext::cudnn_handle() const {
  cudaStream_t queue = stream();
  if (!state_->cudnn) {
    cudnnHandle_t handle = nullptr;
    CheckCudnn(cudnnCreate(&handle), "starting");
    decltype(State::cudnn) owned(handle);
    CheckCudnn(cudnnSetStream(handle, queue), "setting the stream");
    state_->cudnn = std::move(owned);
  }
  return state_->cudnn.get();
}

std::shared_ptr<Buffer> CUDAContext::NewBuffer(size_t bytes) const {
  void* data = nullptr;
  const auto allocate = [&] {
    return cudaMallocFromPoolAsync(&data, std::max<size_t>(bytes, 1), state_->queue->pool.get(),
                                   stream());
  };
  cudaError_t status = allocate();
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    ReturnFreeMemory();  // what the pool holds may be in pieces that are too small
    status = allocate();
  }
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    size_t free = 0;
    size_t total = 0;
    CheckCuda(cudaMemGetInfo(&free, &total), "asking for free memory");
    Fail(StatusCode::kResourceExhausted, "out of memory on ", place(), ": cannot allocate ", bytes,
         " bytes; ", free, " of ", total, " are free");
  }
  CheckCuda(status, "allocating memory");
  std::shared_ptr<void> owner(data, [queue = state_->queue](void* memory) {
    const OnGpu on_gpu(queue->gpu);
    cudaFreeAsync(memory, queue->stream.get());
  });
  return std::make_shared<Buffer>(Buffer{data, bytes, place(), std::move(owner)});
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
  CheckCuda(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToHost, stream()),
            "copying from the GPU");
  Wait();
}

void CUDAContext::Wait() const {
  CheckCuda(cudaStreamSynchronize(stream()), "running queued work");
  state_->ring.Rewind();
}

void CUDAContext::ReturnFreeMemory() const {
  Wait();
  state_->staging.clear();
  CheckCuda(cudaMemPoolTrimTo(state_->queue->pool.get(), 0), "returning free memory");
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
  cudaStream_t queue = stream();
  CheckCuda(cudaMemcpyAsync(target, staged, bytes, cudaMemcpyHostToDevice, queue),
            "copying to the GPU");
  return std::make_unique<EventFence>(queue);
}

}  // namespace scull
