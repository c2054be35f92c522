#pragma once

#include <atomic>
#include <chrono>
#include <functional>

namespace scull {

// The reasons to end a run early. The executor asks before each op and each pass of a loop.
class Interruption {
 public:
  using Seconds = std::chrono::duration<double>;

  // Any thread, or a signal handler, may call this.
  void Cancel() { is_cancelled_ = true; }

  Seconds time_limit() const { return time_limit_; }
  void set_time_limit(Seconds limit) { time_limit_ = limit; }  // 0 for none
  void set_check(std::function<bool()> should_cancel) { should_cancel_ = std::move(should_cancel); }

  // Starts the clock, and forgets a Cancel that came between runs.
  void BeginRun();

  void ThrowIfDue() const {
    if (is_cancelled_.load(std::memory_order_relaxed) || needs_asking_) [[unlikely]] {
      Ask();
    }
  }

 private:
  void Ask() const;

  std::atomic<bool> is_cancelled_ = false;
  bool needs_asking_ = false;
  Seconds time_limit_{};
  std::chrono::steady_clock::time_point start_;
  std::function<bool()> should_cancel_;
};

}  // namespace scull
