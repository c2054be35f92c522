#pragma once

#include <cstdint>
#include <memory>

#include "framework/core/device_context.h"
#include "framework/core/function_ref.h"

namespace scull {

class ThreadPool;

class SCULL_API CPUContext final : public DeviceContext {
 public:
  static constexpr std::string_view kKind = "cpu";

  explicit CPUContext(const DeviceOptions& options);
  ~CPUContext() override;

  int threads() const { return threads_; }

  // Calls `body(begin, end, worker)` on ranges that cover [0, count), with worker < threads().
  // `cost` is roughly the nanoseconds that one item takes: small jobs stay on this thread.
  template <typename Body>
  void ParallelFor(int64_t count, double cost, const Body& body) const {
    if (threads_ > 1 && count > 1 && static_cast<double>(count) * cost >= kWorthSharing) {
      Share(count, cost, body);
    } else if (count > 0) {
      body(int64_t{0}, count, 0);
    }
  }

  // Calls `functor(i)` for each i in [0, count), in no set order. Every context has this, so a
  // kernel written with it serves every place.
  template <typename Functor>
  void Launch(int64_t count, const Functor& functor, double cost = 1) const {
    ParallelFor(count, cost, [&functor](int64_t begin, int64_t end, int) {
      const Functor local = functor;  // so that stores cannot alias what it captured
      for (int64_t i = begin; i < end; ++i) local(i);
    });
  }

  std::shared_ptr<Buffer> NewBuffer(size_t bytes) const override;
  void Copy(void* target, const void* source, size_t bytes) const override;
  void CopyFromHost(void* target, const void* source, size_t bytes) const override;
  void CopyToHost(void* target, const void* source, size_t bytes) const override;
  void ReturnFreeMemory() const override;

 private:
  static constexpr double kWorthSharing = 16000;

  SCULL_NOINLINE void Share(int64_t count, double cost,
                            FunctionRef<void(int64_t, int64_t, int)> body) const;

  std::unique_ptr<ThreadPool> pool_;
  int threads_;
};

}  // namespace scull
