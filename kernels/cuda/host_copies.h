#pragma once

#include <array>

#include "kernels/cuda/status.h"

namespace scull {

// With unified addressing, which every 64-bit process has, GPUs see it at the same address.
std::shared_ptr<Buffer> NewPinnedBuffer(size_t bytes);

std::unique_ptr<Fence> NewFence(cudaStream_t stream);

// CUDA may wait for the whole stream before it copies ordinary memory, and does so on one core.
// Passing the bytes through pinned pages of our own avoids both.
class PinnedRing {
 public:
  void Send(char* target, const char* source, size_t bytes, cudaStream_t stream);
  // Returns when the bytes have arrived.
  void Receive(char* target, const char* source, size_t bytes, cudaStream_t stream);

  // For when the stream is idle.
  void Rewind() { current_ = used_ = 0; }

 private:
  struct Page {
    char* data();

    std::shared_ptr<Buffer> memory;
    std::unique_ptr<Fence> copied;
  };

  void TurnPage(cudaStream_t stream);

  std::array<Page, 4> pages_;
  size_t current_ = 0;
  size_t used_ = 0;
};

}  // namespace scull
