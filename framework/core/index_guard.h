#pragma once

#include <cstdint>

// Marks a lambda or function that a context may launch: host and device code under nvcc.
#ifdef __CUDACC__
#define SCULL_DEVICE __host__ __device__
#else
#define SCULL_DEVICE
#endif

namespace scull {

struct IndexFault {
  const char* what = nullptr;
  int64_t index = 0;
  int64_t size = 0;
};

namespace detail {

// The record that a GPU's threads share. Of the first kernel that meets a bad index, the lowest
// thread has the last word.
struct GpuIndexFault : IndexFault {
#ifdef __CUDA_ARCH__
  __device__ __noinline__ void Note(const IndexFault& fault) {
    unsigned long long grid = 0;
    asm("mov.u64 %0, %%gridid;" : "=l"(grid));
    const unsigned long long thread =
        (1ULL * blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    volatile GpuIndexFault& shared = *this;
    const auto is_outranked = [&] {
      return shared.what && (shared.first_grid != grid || shared.lowest_thread <= thread);
    };
    while (!is_outranked()) {
      if (shared.is_locked || atomicCAS(&is_locked, 0, 1) != 0) continue;
      if (!is_outranked()) {
        shared.index = fault.index;
        shared.size = fault.size;
        shared.first_grid = grid;
        shared.lowest_thread = thread;
        __threadfence();
        shared.what = fault.what;
      }
      __threadfence();
      atomicExch(&is_locked, 0);
    }
  }
#endif

  unsigned long long first_grid = 0;
  unsigned long long lowest_thread = 0;
  int is_locked = 0;
};

}  // namespace detail

// A functor cannot throw on a device, so it records a bad index and skips the element. The error
// is raised when the host next looks: after the op on the CPU, by the end of the run elsewhere.
struct IndexGuard {
  IndexFault* fault;
  const char* what;

  SCULL_DEVICE bool Within(int64_t index, int64_t size) const {
    if (index >= 0 && index < size) return true;
#ifdef __CUDA_ARCH__
    static_cast<detail::GpuIndexFault*>(fault)->Note({what, index, size});
#else
    const char* unset = nullptr;
    if (__atomic_compare_exchange_n(&fault->what, &unset, what, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED)) {
      fault->index = index;
      fault->size = size;
    }
#endif
    return false;
  }
};

}  // namespace scull
