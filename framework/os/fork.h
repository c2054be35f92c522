#pragma once

// A fork copies one thread. Whatever the others were changing stays half changed in the child, and
// whatever they had locked stays locked.

#include <mutex>

namespace scull {

// How many forks lie between this process and the one that loaded Scull.
int ForkGeneration();

// While one of these lives, a fork on another thread waits. So it must not live long, nor wait for
// a thread that has yet to make one. They may nest.
class ForkDelay {
 public:
  ForkDelay();
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;
  ~ForkDelay();
};

// A lock that no child inherits from another thread.
template <typename Mutex>
class ForkSafeLock {
 public:
  explicit ForkSafeLock(Mutex& mutex) : lock_(mutex) {}

 private:
  ForkDelay delay_;
  std::lock_guard<Mutex> lock_;
};

}  // namespace scull
