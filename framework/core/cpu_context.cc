#include "framework/core/cpu_context.h"

#include <algorithm>
#include <cstring>

#include "framework/core/device_registry.h"
#include "framework/core/thread_pool.h"
#include "framework/os/pages.h"

namespace scull {
namespace {

constexpr size_t kCacheLine = 64;

std::unique_ptr<DeviceContext> MakeContext(const Place& place, const DeviceOptions& options) {
  SCULL_ENFORCE(place.index() == 0, "there is no device ", place, ": write cpu");
  return std::make_unique<CPUContext>(options);
}

// Early, so that a host's own static initialisers may make tensors in a static link too.
SCULL_BEFORE_STATICS(RegisterCpu) { RegisterDevice(CPUContext::kKind, MakeContext); }

}  // namespace

CPUContext::CPUContext(const DeviceOptions& options)
    : DeviceContext(CPUPlace()),
      pool_(std::make_unique<ThreadPool>(options.threads, options.cpus)),
      threads_(pool_->size()) {}

CPUContext::~CPUContext() = default;

void CPUContext::Share(int64_t count, double cost,
                       FunctionRef<void(int64_t, int64_t, int)> body) const {
  // Several ranges a thread even out the load, as long as each is worth its hand-over. A small job
  // leaves some of many threads out.
  constexpr double kMostRangesPerThread = 8, kShortestRange = 4000;
  const double total = static_cast<double>(count) * cost;
  const double worthwhile = total / (3 * kShortestRange * threads_);
  const auto per_thread = static_cast<int64_t>(std::clamp(worthwhile, 1.0, kMostRangesPerThread));
  const auto most = static_cast<int64_t>(std::clamp(total / kShortestRange, 2.0, 1e6));
  const int64_t ranges = std::min({count, per_thread * threads_, most});
  const auto start = [&](int64_t range) {
    return count / ranges * range + count % ranges * range / ranges;
  };
  pool_->Run(ranges,
             [&](int64_t range, int worker) { body(start(range), start(range + 1), worker); });
}

std::shared_ptr<Buffer> CPUContext::NewBuffer(size_t bytes) const {
  std::shared_ptr<void> owner = AllocateAligned(bytes, kCacheLine);
  // Faulting in small pages can take longer than the first run of a model does.
  char* const start = static_cast<char*>(owner.get());
  const size_t lead = -reinterpret_cast<uintptr_t>(start) % kHugePage;
  if (bytes >= lead + kHugePage) {
    PreferHugePages(start + lead, (bytes - lead) / kHugePage * kHugePage, true);
  }
  return std::make_shared<Buffer>(Buffer{owner.get(), bytes, place(), std::move(owner)});
}

void CPUContext::Copy(void* target, const void* source, size_t bytes) const {
  if (bytes > 0) std::memcpy(target, source, bytes);
}

void CPUContext::CopyFromHost(void* target, const void* source, size_t bytes) const {
  Copy(target, source, bytes);
}

void CPUContext::CopyToHost(void* target, const void* source, size_t bytes) const {
  Copy(target, source, bytes);
}

void CPUContext::ReturnFreeMemory() const { TrimHeap(); }

}  // namespace scull
