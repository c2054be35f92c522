#include "kernels/cuda/host_copies.h"

#include <cstring>

#include "framework/core/cpu_context.h"

namespace scull {
namespace {

constexpr size_t kPageSize = 2 << 20;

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

// One core copies far slower than the bus.
void CopyOnAllThreads(char* target, const char* source, size_t bytes) {
  constexpr size_t kPiece = 64 << 10;
  constexpr double kNanosPerPiece = 6000;
  const auto& cpu = static_cast<const CPUContext&>(*DeviceContextPool::Instance().Get(CPUPlace()));
  cpu.ParallelFor((bytes + kPiece - 1) / kPiece, kNanosPerPiece,
                  [=](size_t begin, size_t end, int) {
                    std::memcpy(target + begin * kPiece, source + begin * kPiece,
                                std::min(end * kPiece, bytes) - begin * kPiece);
                  });
}

}  // namespace

std::shared_ptr<Buffer> NewPinnedBuffer(size_t bytes) {
  void* data = nullptr;
  CheckCuda(
      cudaHostAlloc(&data, std::max<size_t>(bytes, 1), cudaHostAllocPortable | cudaHostAllocMapped),
      "pinning host memory");
  std::shared_ptr<void> owner(data, cudaFreeHost);
  return std::make_shared<Buffer>(Buffer{data, bytes, CPUPlace(), std::move(owner)});
}

std::unique_ptr<Fence> NewFence(cudaStream_t stream) {
  return std::make_unique<EventFence>(stream);
}

char* PinnedRing::Page::data() {
  if (!memory) memory = NewPinnedBuffer(kPageSize);
  return static_cast<char*>(memory->data);
}

void PinnedRing::Send(char* target, const char* source, size_t bytes, cudaStream_t stream) {
  constexpr size_t kAlignment = 256;
  while (bytes > 0) {
    if (used_ == kPageSize) TurnPage(stream);
    char* staged = pages_[current_].data() + used_;
    const size_t part = std::min(bytes, kPageSize - used_);
    CopyOnAllThreads(staged, source, part);
    CheckCuda(cudaMemcpyAsync(target, staged, part, cudaMemcpyHostToDevice, stream),
              "copying to the GPU");
    used_ += (part + kAlignment - 1) / kAlignment * kAlignment;
    target += part;
    source += part;
    bytes -= part;
  }
}

void PinnedRing::TurnPage(cudaStream_t stream) {
  pages_[current_].copied = NewFence(stream);
  current_ = (current_ + 1) % pages_.size();
  used_ = 0;
  if (pages_[current_].copied) pages_[current_].copied->Wait();
}

// The GPU fills the next pages while the host empties one. What was sent through them is earlier in
// the same stream.
void PinnedRing::Receive(char* target, const char* source, size_t bytes, cudaStream_t stream) {
  const size_t count = (bytes + kPageSize - 1) / kPageSize;
  const auto size_of = [&](size_t part) { return std::min(kPageSize, bytes - part * kPageSize); };
  for (size_t asked = 0, done = 0; done < count; ++done) {
    for (; asked < std::min(count, done + pages_.size()); ++asked) {
      Page& page = pages_[asked % pages_.size()];
      CheckCuda(cudaMemcpyAsync(page.data(), source + asked * kPageSize, size_of(asked),
                                cudaMemcpyDeviceToHost, stream),
                "copying from the GPU");
      page.copied = NewFence(stream);
    }
    Page& page = pages_[done % pages_.size()];
    page.copied->Wait();
    CopyOnAllThreads(target + done * kPageSize, page.data(), size_of(done));
  }
  Rewind();
}

}  // namespace scull
