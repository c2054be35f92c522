#include "tests/devices/mock/mock_context.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <functional>
#include <vector>

#include "framework/core/device_registry.h"
#include "kernels/common/device/library.h"
#include "tests/devices/mock/mock_memory.h"

namespace scull {
namespace {

constexpr int kDevices = 2;
constexpr int kAllOnes = 0xff;  // NaN in every real type

std::unique_ptr<DeviceContext> MakeContext(const Place& place, const DeviceOptions&) {
  if (place.index() >= kDevices) {
    Fail(StatusCode::kUnavailable, "cannot use ", place, ": there are ", kDevices, " mock devices");
  }
  return std::make_unique<MockContext>(place);
}

[[maybe_unused]] const bool kRegistered = RegisterDevice(MockContext::kKind, MakeContext);
[[maybe_unused]] const bool kHasQueue =
    RegisterQueueGetter(MockContext::kKind, [](const DeviceContext& context) -> DeviceQueue& {
      return const_cast<MockContext&>(static_cast<const MockContext&>(context));
    });

bool IsOnDevice(const void* first, size_t bytes) {
  return MockMemory::Instance().Holds(first, bytes);
}

void CheckCopy(bool ends_are_right) {
  if (!ends_are_right) Fail(StatusCode::kInternal, "a copy has the wrong kind of memory at an end");
}

// Addresses below 4 GiB cannot be told from sizes, and a position-independent program has none.
bool IsHostAddress(uintptr_t word) {
  static const uintptr_t page = getpagesize();
  unsigned char is_resident = 0;
  return word > UINT32_MAX && !IsOnDevice(reinterpret_cast<void*>(word), 0) &&
         mincore(reinterpret_cast<void*>(word / page * page), page, &is_resident) == 0;
}

// Padding may hold stale addresses, so finding one proves nothing. Spoiling it does: only a functor
// that follows it will crash.
void SpoilHostAddresses(std::span<uintptr_t> words, const IndexFault* fault) {
  constexpr uintptr_t kBeyondAnyMapping = uintptr_t{1} << 54;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == reinterpret_cast<uintptr_t>(fault)) {
      ++i;  // an IndexGuard, whose message the device only passes on
    } else if (IsHostAddress(words[i])) {
      words[i] |= kBeyondAnyMapping;
    }
  }
}

}  // namespace

// Buffers and fences hold on to it, and a buffer may be freed on any thread.
class MockContext::Queue {
 public:
  ~Queue() { RunUpTo(kEnd); }

  // Returns the position that RunUpTo must reach for this work to be over.
  uint64_t Add(std::function<void()> work) {
    std::unique_lock lock(mutex_);
    pending_.push_back(std::move(work));
    const uint64_t position = finished_ + pending_.size();
    const bool is_full = pending_.size() > kMostPending;
    lock.unlock();
    if (is_full) RunUpTo(position - kMostPending / 2);
    return position;
  }

  // Returns whether there was anything to run.
  bool RunUpTo(uint64_t position) {
    const std::lock_guard lock(mutex_);
    if (pending_.empty() || finished_ >= position) return false;
    MockMemory::Instance().Open([&] {
      for (; !pending_.empty() && finished_ < position; ++finished_) {
        pending_.front()();
        pending_.pop_front();
      }
    });
    return true;
  }

  static constexpr uint64_t kEnd = UINT64_MAX;
  int64_t uploads_in_flight = 0;

 private:
  static constexpr size_t kMostPending = 4096;

  std::mutex mutex_;
  std::deque<std::function<void()>> pending_;
  uint64_t finished_ = 0;
};

MockCounters& mock_counters() {
  thread_local MockCounters counters;
  return counters;
}

MockContext::MockContext(const Place& place)
    : DeviceContext(place),
      queue_(std::make_shared<Queue>()),
      plans_(std::make_unique<PlanCache>()) {}

MockContext::~MockContext() { queue_->RunUpTo(Queue::kEnd); }

void MockContext::Enqueue(std::span<const std::byte> functor,
                          void (*run)(const void*, int64_t, int64_t), int64_t count) const {
  if (count <= 0) return;
  std::vector<uintptr_t> words(functor.size() / sizeof(uintptr_t) + 1);
  std::memcpy(words.data(), functor.data(), functor.size());
  IndexFault* fault = Guard("").fault;
  SpoilHostAddresses(words, fault);
  ++mock_counters().launches;
  queue_->Add([words = std::move(words), run, count, fault] {
    const bool was_sound = fault->what == nullptr;
    run(words.data(), count, -1);  // backwards, since no order is promised
    if (!was_sound || fault->what == nullptr) return;
    *fault = {};  // but that of bad indices is
    run(words.data(), count, 1);
  });
}

std::shared_ptr<Buffer> MockContext::NewBuffer(size_t bytes) const {
  char* block = MockMemory::Instance().Take(bytes);
  if (!block) {
    Wait();  // frees are queued like other work
    block = MockMemory::Instance().Take(bytes);
  }
  if (!block) {
    Fail(StatusCode::kResourceExhausted, "out of memory on ", place(), ": cannot allocate ", bytes,
         " bytes");
  }
  ++mock_counters().allocations;
  mock_counters().allocated_bytes += bytes;
  queue_->Add([=] { std::memset(block, kAllOnes, bytes); });
  std::shared_ptr<char> owner(block, [queue = queue_, bytes](char* freed) {
    queue->Add([=] {
      std::memset(freed, kAllOnes, bytes);
      MockMemory::Instance().Give(freed, bytes);
    });
  });
  return std::make_shared<Buffer>(Buffer{block, bytes, place(), std::move(owner)});
}

void MockContext::Copy(void* target, const void* source, size_t bytes) const {
  if (bytes == 0) return;
  CheckCopy(IsOnDevice(target, bytes) && IsOnDevice(source, bytes));
  queue_->Add([=] { std::memcpy(target, source, bytes); });
}

void MockContext::CopyFromHost(void* target, const void* source, size_t bytes) const {
  if (bytes == 0) return;
  CheckCopy(IsOnDevice(target, bytes) && !IsOnDevice(source, bytes));
  ++mock_counters().copies_in;
  mock_counters().bytes_in += bytes;
  queue_->Add([target, held = std::string(static_cast<const char*>(source), bytes)] {
    held.copy(static_cast<char*>(target), held.size());
  });
}

void MockContext::CopyToHost(void* target, const void* source, size_t bytes) const {
  if (bytes == 0) return;
  CheckCopy(!IsOnDevice(target, bytes) && IsOnDevice(source, bytes));
  ++mock_counters().copies_out;
  queue_->Add([=] { std::memcpy(target, source, bytes); });
  Wait();
}

void MockContext::Wait() const {
  if (queue_->RunUpTo(Queue::kEnd)) ++mock_counters().stalls;
}

std::shared_ptr<Buffer> MockContext::NewStagingBuffer(size_t bytes) const {
  mock_counters().staging_bytes += bytes;
  return DeviceContext::NewStagingBuffer(bytes);
}

std::unique_ptr<Fence> MockContext::Upload(void* target, const void* staged, size_t bytes) const {
  struct QueueFence final : Fence {
    void Wait() override { queue->RunUpTo(position); }
    std::shared_ptr<Queue> queue;
    uint64_t position = 0;
  };

  CheckCopy(IsOnDevice(target, bytes) && !IsOnDevice(staged, bytes));
  MockCounters& counters = mock_counters();
  ++counters.uploads;
  counters.bytes_in += bytes;
  counters.most_uploads_in_flight =
      std::max(counters.most_uploads_in_flight, ++queue_->uploads_in_flight);
  auto fence = std::make_unique<QueueFence>();
  fence->queue = queue_;
  fence->position = queue_->Add([=, queue = queue_.get()] {
    std::memcpy(target, staged, bytes);
    --queue->uploads_in_flight;
  });
  return fence;
}

}  // namespace scull
