#pragma once

#include <absl/container/inlined_vector.h>

#include <deque>
#include <map>
#include <memory>

#include "framework/core/device_context.h"

namespace scull {

// A predictor's activation memory: a few slots that a run's tensors take turns in.
//
// A slot is free when no tensor holds its buffer, and the executor lets go of each tensor after its
// last use. So views, loops and users' ops need no analysis, and none can see its data overwritten.
// The first run decides which slot each request gets, and later runs follow that plan. A slot only
// ever grows, so memory levels off at what the largest input needs.
class Arena {
  struct Slot {
    const DeviceContext* device;
    std::shared_ptr<Buffer> buffer;
  };

 public:
  // The slots that one step took last time, in the order in which it asked.
  using Leases = absl::InlinedVector<Slot*, 2>;

  explicit Arena(int64_t max_bytes);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  // From now on the context allocates here, while a step is being served.
  void Attach(DeviceContext& device);

  // Null when no step is running: what is allocated then is meant to last.
  void Serve(Leases* leases) {
    leases_ = leases;
    next_lease_ = 0;
  }

  // Whether nothing else holds the tensor's buffer, a slot of this arena apart.
  bool IsSoleUser(const DenseTensor& tensor) const;

  // Between runs: gives up the buffers that someone still holds, such as an output the host kept.
  void ForgetHeldBuffers();
  void Clear();

 private:
  class Source;

  std::shared_ptr<Buffer> Take(const DeviceContext& device, size_t bytes);
  Slot& ChooseSlot(const DeviceContext& device, size_t bytes);
  void Grow(Slot& slot, size_t bytes);

  Leases* leases_ = nullptr;
  size_t next_lease_ = 0;
  int64_t max_bytes_;
  std::deque<Slot> slots_;
  size_t next_search_ = 0;  // where among the older slots the next search starts
  std::map<const DeviceContext*, size_t> bytes_held_;
  std::vector<std::unique_ptr<Source>> sources_;
};

}  // namespace scull
