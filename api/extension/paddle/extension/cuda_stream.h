#pragma once

// Part of paddle/extension.h, for files that are compiled with CUDA.

#include "op_builder.h"

namespace paddle {
namespace scull_glue {

// A failure here stays CUDA's last error, which the end of the kernel reports.
inline void GiveCudaTurn(Turn turn, void* stream) {
  cudaStream_t earlier = cudaStreamLegacy;
  cudaStream_t later = static_cast<cudaStream_t>(stream);
  if (turn == Turn::kSource) std::swap(earlier, later);
  cudaEvent_t done = nullptr;
  if (cudaEventCreateWithFlags(&done, cudaEventDisableTiming) != cudaSuccess) return;
  cudaEventRecord(done, earlier);
  cudaStreamWaitEvent(later, done, 0);
  cudaEventDestroy(done);
}

inline int ComputeOnCuda(const scull_plugin_api*, scull_call* call, void* op) {
  const int status = Compute(*static_cast<const Op*>(op), {call, api->stream(call)});
  const cudaError_t error = cudaGetLastError();
  return status != 0 || error == cudaSuccess ? status : api->fail(call, cudaGetErrorString(error));
}

[[maybe_unused]] static const bool kHasCudaKernels = [] {
  give_turn = GiveCudaTurn;
  compute_on_cuda = ComputeOnCuda;
  return TellLinkedScull();
}();

}  // namespace scull_glue
}  // namespace paddle
