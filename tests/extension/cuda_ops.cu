// A Paddle op with a CUDA kernel. tests/python/test_devices.py runs it where there is a GPU.

#include "paddle/extension.h"

template <typename T>
__global__ void Square(const T* x, T* out, int64_t count) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = x[i] * x[i] + static_cast<T>(0);
}

std::vector<paddle::Tensor> CudaSquare(const paddle::Tensor& x) {
  PD_CHECK(x.is_gpu(), "x must be on the GPU");
  paddle::Tensor out = paddle::full(x.shape(), 0, x.dtype(), paddle::GPUPlace());
  PD_DISPATCH_FLOATING_AND_HALF_TYPES(x.dtype(), "square", ([&] {
                                        Square<<<x.numel() / 256 + 1, 256, 0, x.stream()>>>(
                                            x.data<data_t>(), out.data<data_t>(), x.numel());
                                      }));
  return {out};
}

PD_BUILD_OP(cuda_square).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(CudaSquare));
