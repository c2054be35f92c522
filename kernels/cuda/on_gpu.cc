// This goes by the driver, because the runtime cannot put a thread back on no GPU: going back to
// its default would start GPU 0, and take memory there.

#include "kernels/cuda/on_gpu.h"

#include <cuda.h>

#include "framework/os/library.h"

namespace scull::detail {
namespace {

// The driver is not linked, so that the back end loads without it and can say what is missing.
template <typename Function>
Function* FromDriver(const char* name) {
  return reinterpret_cast<Function*>(FindSymbol(OpenLibrary("libcuda.so.1"), name));
}

struct Driver {
  decltype(&cuDeviceGet) device = FromDriver<decltype(cuDeviceGet)>("cuDeviceGet");
  decltype(&cuDevicePrimaryCtxRetain) retain =
      FromDriver<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  decltype(&cuDevicePrimaryCtxRelease) release =
      FromDriver<decltype(cuDevicePrimaryCtxRelease)>("cuDevicePrimaryCtxRelease_v2");
  decltype(&cuCtxPushCurrent) push = FromDriver<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent_v2");
  decltype(&cuCtxPopCurrent) pop = FromDriver<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent_v2");
};

const Driver& TheDriver() {
  static const Driver driver;
  return driver;
}

}  // namespace

// Each call fails once the process is exiting.
OnGpu::OnGpu(int gpu) {
  const Driver& driver = TheDriver();
  CUcontext context = nullptr;
  is_retained_ = driver.device(&device_, gpu) == CUDA_SUCCESS &&
                 driver.retain(&context, device_) == CUDA_SUCCESS;
  is_pushed_ = is_retained_ && driver.push(context) == CUDA_SUCCESS;
}

OnGpu::~OnGpu() {
  CUcontext popped = nullptr;
  if (is_pushed_) TheDriver().pop(&popped);
  if (is_retained_) TheDriver().release(device_);
}

}  // namespace scull::detail
