#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "framework/core/function_ref.h"

namespace scull {

// Shares numbered tasks between the calling thread and some workers. Workers start on first use,
// and again after a fork. They sleep once they have had no work for a fraction of a millisecond.
class ThreadPool {
 public:
  using Task = FunctionRef<void(int64_t task, int worker)>;

  // `size` counts the caller. It is cut down to what the affinity mask and the CPU quota let run at
  // once, and 0 means that many. Workers inherit the mask, narrowed to `cpus` if any are given.
  ThreadPool(int size, std::vector<int> cpus);
  ~ThreadPool();

  int size() const { return size_; }

  // Returns when tasks 0 to count - 1 are done, and rethrows the first exception of any.
  // A task that calls Run does those inner tasks itself.
  void Run(int64_t count, Task task);

 private:
  class Crew;

  void ForgetCrewLostToFork();

  int size_;
  std::vector<int> cpus_;
  std::shared_ptr<Crew> crew_;
};

}  // namespace scull
