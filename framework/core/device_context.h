#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "framework/core/index_guard.h"
#include "framework/core/tensor.h"

namespace scull {

struct DeviceOptions {
  int threads = 0;        // on the CPU; 0 is one for each core that the process may use
  std::vector<int> cpus;  // if given, worker threads run only on these cores
  bool allow_tf32 = false;
};

namespace detail {

// Hands out buffers in a context's stead. The executor's arena is one.
class BufferSource {
 public:
  virtual std::shared_ptr<Buffer> Take(size_t bytes) = 0;

 protected:
  ~BufferSource() = default;
};

}  // namespace detail

// A point in a device's queue of work.
class Fence {
 public:
  virtual ~Fence() = default;
  virtual void Wait() = 0;
};

// A place's memory and its queue of work. Work runs in the order given, and may finish after the
// call that gave it. One thread uses a context at a time.
class SCULL_API DeviceContext {
 public:
  explicit DeviceContext(const Place& place) : place_(place) {}
  DeviceContext(const DeviceContext&) = delete;
  DeviceContext& operator=(const DeviceContext&) = delete;
  virtual ~DeviceContext() = default;

  const Place& place() const { return place_; }
  const Place& GetPlace() const { return place_; }

  // Gives a tensor a buffer for its shape on this place. During a run that comes from the arena,
  // so a kernel's temporaries cost no allocation either.
  template <typename T>
  T* Alloc(DenseTensor* tensor) const {
    tensor->mutable_data(*this, kIsBits<T> ? tensor->dtype() : kDataTypeOf<T>);
    return tensor->data<T>();
  }
  void* Alloc(DenseTensor* tensor) const { return tensor->mutable_data(*this, tensor->dtype()); }

  // What a kind of device implements. A buffer may outlive its context.
  virtual std::shared_ptr<Buffer> NewBuffer(size_t bytes) const = 0;
  virtual void Copy(void* target, const void* source, size_t bytes) const = 0;
  // The host's memory is free for other use when these two return.
  virtual void CopyFromHost(void* target, const void* source, size_t bytes) const = 0;
  virtual void CopyToHost(void* target, const void* source, size_t bytes) const = 0;
  virtual void Wait() const {}
  virtual void ReturnFreeMemory() const {}

  // Streaming: host memory that the device reads fastest, and a copy out of it that need not be
  // over until its fence (null if it is over already) has been waited for.
  virtual std::shared_ptr<Buffer> NewStagingBuffer(size_t bytes) const;
  virtual std::unique_ptr<Fence> Upload(void* target, const void* staged, size_t bytes) const;

  // For functors that read indices from data. `what` must be a string literal.
  IndexGuard Guard(const char* what) const { return {fault_, what}; }
  // Throws, once, if finished work has met a bad index.
  void CheckIndexFault() const {
    if (fault_->what != nullptr) ThrowIndexFault();
  }

 protected:
  // For a device that cannot write ordinary host memory: a record that both sides can reach.
  void set_index_fault(IndexFault* fault) { fault_ = fault; }

 private:
  friend class Arena;
  friend class DenseTensor;

  std::shared_ptr<Buffer> Allocate(size_t bytes) const {
    return source_ ? source_->Take(bytes) : NewBuffer(bytes);
  }
  [[noreturn]] void ThrowIndexFault() const;

  Place place_;
  detail::BufferSource* source_ = nullptr;
  IndexFault own_fault_;
  IndexFault* fault_ = &own_fault_;
};

// One context for each place, made on first use. Every predictor owns a pool.
class SCULL_API DeviceContextPool {
 public:
  explicit DeviceContextPool(DeviceOptions options = {}) : options_(std::move(options)) {}

  // The pool of the predictor that this thread is running, or else the thread's own.
  static DeviceContextPool& Instance();

  DeviceContext* Get(const Place& place);

  // Queues a copy of `source`, with its shape and LoD, into `target` on `place`.
  void Copy(const DenseTensor& source, const Place& place, DenseTensor* target);

  // Makes a pool this thread's Instance() for as long as it lives.
  class SCULL_API Activation {
   public:
    explicit Activation(DeviceContextPool& pool);
    Activation(const Activation&) = delete;
    Activation& operator=(const Activation&) = delete;
    ~Activation();

   private:
    DeviceContextPool* previous_;
  };

 private:
  DeviceOptions options_;
  std::vector<std::unique_ptr<DeviceContext>> contexts_;
};

}  // namespace scull
