#include "framework/os/fork.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "framework/core/portability.h"

namespace scull {
namespace {

// Plain counters, because the child can set them right. It could not do that with a lock.
std::atomic<int> generation = 0;
std::atomic<int> threads_delaying = 0;
std::atomic<int> threads_forking = 0;
thread_local int own_delays = 0;

void Nap() { std::this_thread::sleep_for(std::chrono::microseconds(50)); }

void BeforeFork() {
  ++threads_forking;
  if (own_delays++ > 0) --threads_delaying;  // other libraries' handlers may call Scull, too
  while (threads_delaying > 0) Nap();
}

void InParent() {
  if (--own_delays > 0) ++threads_delaying;
  --threads_forking;
}

void InChild() {
  ++generation;
  threads_delaying = --own_delays > 0 ? 1 : 0;
  threads_forking = 0;
}

SCULL_BEFORE_STATICS(WatchForks) { pthread_atfork(BeforeFork, InParent, InChild); }

}  // namespace

int ForkGeneration() { return generation; }

ForkDelay::ForkDelay() {
  if (own_delays++ > 0) return;
  for (++threads_delaying; threads_forking > 0; ++threads_delaying) {
    --threads_delaying;
    while (threads_forking > 0) Nap();
  }
}

ForkDelay::~ForkDelay() {
  if (--own_delays == 0) --threads_delaying;
}

}  // namespace scull
