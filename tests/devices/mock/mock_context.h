#pragma once

// A kind of device, "mock", that is as unforgiving as a GPU and needs none:
//
// - the host crashes if it touches the device's memory;
// - nothing runs, and no staged upload is read, until the host waits;
// - new and freed memory is full of NaNs;
// - a functor crashes if it touches the host's memory, and a copy between the wrong kinds fails.
//
// It is also the model of a back end: see docs/devices.md.

#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

#include "framework/core/device_queue.h"

namespace scull {

// What all mock contexts have been asked to do on this thread.
struct MockCounters {
  int64_t launches = 0;
  int64_t stalls = 0;  // times that the host waited for all queued work, and there was some
  int64_t allocations = 0;
  int64_t copies_in = 0;
  int64_t copies_out = 0;
  int64_t uploads = 0;
  int64_t most_uploads_in_flight = 0;
  int64_t plans = 0;  // that a library was asked for
  size_t allocated_bytes = 0;
  size_t bytes_in = 0;  // by copies and uploads
  size_t staging_bytes = 0;
};

MockCounters& mock_counters();

struct PlanCache;

class MockContext final : public DeviceContext, public DeviceQueue {
 public:
  static constexpr std::string_view kKind = "mock";

  explicit MockContext(const Place& place);
  ~MockContext() override;

  template <typename Functor>
  void Launch(int64_t count, const Functor& functor, double /*cost*/ = 1) const {
    static_assert(std::is_trivially_copyable_v<Functor>, "a device gets a functor's bytes only");
    static_assert(sizeof(Functor) <= 4000, "a GPU takes 4 KB of arguments");
    const auto run = [](const void* bytes, int64_t end, int64_t step) {
      const Functor local = *static_cast<const Functor*>(bytes);
      for (int64_t i = step > 0 ? 0 : end - 1; i >= 0 && i < end; i += step) local(i);
    };
    Enqueue(std::as_bytes(std::span(&functor, 1)), run, count);
  }

  std::shared_ptr<Buffer> NewBuffer(size_t bytes) const override;
  void Copy(void* target, const void* source, size_t bytes) const override;
  void CopyFromHost(void* target, const void* source, size_t bytes) const override;
  void CopyToHost(void* target, const void* source, size_t bytes) const override;
  void Wait() const override;
  std::shared_ptr<Buffer> NewStagingBuffer(size_t bytes) const override;
  std::unique_ptr<Fence> Upload(void* target, const void* staged, size_t bytes) const override;

  void* stream() override { return queue_.get(); }
  std::shared_ptr<Buffer> NewBufferForOthers(size_t bytes) override { return NewBuffer(bytes); }

  PlanCache& plans() const { return *plans_; }

 private:
  class Queue;

  void Enqueue(std::span<const std::byte> functor, void (*run)(const void*, int64_t, int64_t),
               int64_t count) const;

  std::shared_ptr<Queue> queue_;
  std::unique_ptr<PlanCache> plans_;
};

}  // namespace scull
