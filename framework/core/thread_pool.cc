#include "framework/core/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "framework/core/error.h"
#include "framework/os/cpus.h"
#include "framework/os/fork.h"
#include "framework/os/threads.h"

namespace scull {
namespace {

constexpr int kMaxThreads = 1024;
// Bridges the gap from one op to the next, which is far shorter than falling asleep and waking.
constexpr auto kSpinTime = std::chrono::microseconds(200);

thread_local int worker_in_task = -1;

// A thread that has to wait for a core holds up all the others at the end of each op.
int ThreadsToUse(int wanted, const std::vector<int>& cpus) {
  SCULL_ENFORCE(wanted >= 0 && wanted <= kMaxThreads, "the number of threads must be from 1 to ",
                kMaxThreads, ", or 0 for all cores, not ", wanted);
  const char* forced = std::getenv("SCULL_OVERSUBSCRIBE");
  if (wanted == 1 || (wanted > 1 && forced && std::string_view(forced) == "1")) return wanted;
  const int cores = std::max(1, static_cast<int>(AllowedCpus(cpus).size()));
  return std::min({wanted == 0 ? kMaxThreads : wanted, cores, CpuQuota().value_or(cores)});
}

template <typename Condition>
bool SpinUntil(const Condition& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

}  // namespace

// Each worker shares the ownership, because it may end after the pool.
class ThreadPool::Crew : public std::enable_shared_from_this<Crew> {
 public:
  explicit Crew(int size) : shares_(size) {}

  void Start(const std::vector<int>& cpus) {
    for (int worker = 1; worker < std::ssize(shares_); ++worker) {
      threads_.emplace_back([crew = shared_from_this(), worker, cpus] {
        PinThisThread(cpus);
        crew->Serve(worker);
      });
      DetachIfJoinCouldHang(threads_.back());
    }
  }

  void Stop() {
    stopping_ = true;
    Announce();
    for (std::thread& thread : threads_) {
      if (thread.joinable()) thread.join();
    }
  }

  bool lost_to_fork() const { return generation_ != ForkGeneration(); }

  void Run(int64_t count, Task task) {
    const int64_t size = std::ssize(shares_);
    for (int64_t worker = 0; worker < size; ++worker) {
      shares_[worker].next.store(count * worker / size, std::memory_order_relaxed);
      shares_[worker].end = count * (worker + 1) / size;
    }
    task_ = &task;
    door_ += kOpen;
    Announce();
    Work(0);
    // Only workers that came in are waited for, so a sleepy one delays nobody.
    door_ -= kOpen;
    while (!SpinUntil([&] { return door_ == 0; })) std::this_thread::yield();
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  static constexpr int kOpen = 1 << 30;

  struct alignas(64) Share {
    std::atomic<int64_t> next = 0;
    int64_t end = 0;
  };

  void Announce() {
    ++job_number_;
    if (sleepers_ == 0) return;
    const std::lock_guard lock(mutex_);
    wake_.notify_all();
  }

  void Serve(int worker) {
    for (uint64_t seen = 0;;) {
      const auto has_news = [&] { return job_number_ != seen; };
      if (!SpinUntil(has_news)) {
        std::unique_lock lock(mutex_);
        ++sleepers_;
        wake_.wait(lock, has_news);
        --sleepers_;
      }
      seen = job_number_;
      if (stopping_) return;
      if (door_++ >= kOpen) Work(worker);
      --door_;
    }
  }

  // A worker does its own share first: op after op that is the same part of the data, which is
  // still in its cache. Then it helps the others.
  void Work(int worker) {
    worker_in_task = worker;
    try {
      for (size_t i = 0; i < shares_.size(); ++i) {
        Share& share = shares_[(worker + i) % shares_.size()];
        for (int64_t task = share.next++; task < share.end; task = share.next++) {
          (*task_)(task, worker);
        }
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!error_) error_ = std::current_exception();
    }
    worker_in_task = -1;
  }

  std::vector<Share> shares_;
  const Task* task_ = nullptr;
  std::atomic<int> door_ = 0;  // kOpen while a job may be joined, plus the workers inside
  std::atomic<uint64_t> job_number_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::exception_ptr error_;
  std::vector<std::thread> threads_;
  int generation_ = ForkGeneration();
};

ThreadPool::ThreadPool(int size, std::vector<int> cpus)
    : size_(ThreadsToUse(size, cpus)), cpus_(std::move(cpus)) {}

ThreadPool::~ThreadPool() {
  ForgetCrewLostToFork();
  if (crew_) crew_->Stop();
}

void ThreadPool::ForgetCrewLostToFork() {
  // Its locks may be held. Its threads do not exist in the child, so their shares keep it for ever.
  if (crew_ && crew_->lost_to_fork()) crew_.reset();
}

void ThreadPool::Run(int64_t count, Task task) {
  if (worker_in_task >= 0) {
    for (int64_t i = 0; i < count; ++i) task(i, std::min(worker_in_task, size_ - 1));
    return;
  }
  ForgetCrewLostToFork();
  if (!crew_) {
    crew_ = std::make_shared<Crew>(size_);
    crew_->Start(AllowedCpus(cpus_));
  }
  crew_->Run(count, task);
}

}  // namespace scull
