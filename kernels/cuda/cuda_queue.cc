#include "kernels/cuda/cuda_queue.h"

#include "kernels/cuda/on_gpu.h"

namespace scull::detail {
namespace {

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;

Stream NewStream() {
  cudaStream_t stream = nullptr;
  CheckCuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  return Stream(stream);
}

}  // namespace

// Each buffer holds on to these, because it may outlive its context.
struct CudaQueue::Lasting {
  explicit Lasting(int gpu) : gpu(gpu), stream(NewStream()) {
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

  void Free(void* memory, bool follows_default_stream) const {
    const OnGpu on_gpu(gpu);
    cudaEvent_t event = nullptr;
    if (follows_default_stream &&
        cudaEventCreateWithFlags(&event, cudaEventDisableTiming) == cudaSuccess) {
      cudaEventRecord(event, cudaStreamLegacy);
      cudaStreamWaitEvent(stream.get(), event);
      cudaEventDestroy(event);
    }
    cudaFreeAsync(memory, stream.get());
  }

  int gpu;
  Stream stream;
  Owned<cudaMemPool_t, cudaMemPoolDestroy> pool;
};

CudaQueue::CudaQueue(const Place& place)
    : place_(place), lasting_(std::make_shared<Lasting>(place.index())) {}

CudaQueue::~CudaQueue() {
  cudaStreamSynchronize(lasting_->stream.get());
  cudaMemPoolTrimTo(lasting_->pool.get(), 0);
}

cudaStream_t CudaQueue::current_stream() const {
  CheckCuda(cudaSetDevice(place_.index()), "selecting the GPU");
  return lasting_->stream.get();
}

cublasLtHandle_t CudaQueue::cublas_lt_handle() {
  current_stream();
  if (!cublas_lt_) {
    cublasLtHandle_t handle = nullptr;
    CheckCublas(cublasLtCreate(&handle), "starting");
    cublas_lt_.reset(handle);
  }
  return cublas_lt_.get();
}

std::shared_ptr<Buffer> CudaQueue::Allocate(size_t bytes, bool is_for_others) {
  void* data = nullptr;
  const auto allocate = [&] {
    return cudaMallocFromPoolAsync(&data, std::max<size_t>(bytes, 1), lasting_->pool.get(),
                                   current_stream());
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
    Fail(StatusCode::kResourceExhausted, "out of memory on ", place_, ": cannot allocate ", bytes,
         " bytes; ", free, " of ", total, " are free");
  }
  CheckCuda(status, "allocating memory");
  std::shared_ptr<void> owner(data, [lasting = lasting_, is_for_others](void* memory) {
    lasting->Free(memory, is_for_others);
  });
  return std::make_shared<Buffer>(Buffer{data, bytes, place_, std::move(owner)});
}

void CudaQueue::Wait() const {
  CheckCuda(cudaStreamSynchronize(current_stream()), "running queued work");
}

void CudaQueue::ReturnFreeMemory() const {
  Wait();
  CheckCuda(cudaMemPoolTrimTo(lasting_->pool.get(), 0), "returning free memory");
}

}  // namespace scull::detail
