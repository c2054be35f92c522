#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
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
    size_t needed = 0;  // the most that this run has asked of it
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

  // Where the CPU's lasting buffers come from, if not from its context.
  void set_lasting_source(detail::BufferSource* source) { lasting_source_ = source; }

  // Whether the tensor's buffer is one of the slots, and no other tensor holds it.
  bool HasSlotToItself(const DenseTensor& tensor) const;
  // The same, or else it owns memory that nothing else holds.
  bool IsSoleUser(const DenseTensor& tensor) const;

  // Gives up the buffers that someone still holds, such as an output that the host kept.
  void BeginRun();
  // Whether it holds over twice what runs keep needing: that is, two of the last few.
  bool IsOversized() const;
  void Clear();

 private:
  class Source;

  std::shared_ptr<Buffer> Take(const DeviceContext& device, size_t bytes);
  Slot& ChooseSlot(const DeviceContext& device, size_t bytes);
  size_t NeedOfLastRun() const;
  void Grow(Slot& slot, size_t bytes);

  Leases* leases_ = nullptr;
  size_t next_lease_ = 0;
  detail::BufferSource* lasting_source_ = nullptr;
  int64_t max_bytes_;
  std::deque<Slot> slots_;
  size_t next_search_ = 0;  // where among the older slots the next search starts
  std::map<const DeviceContext*, size_t> bytes_held_;
  std::array<size_t, 7> earlier_needs_{};  // of the runs before the last, the latest first
  std::vector<std::unique_ptr<Source>> sources_;
};

}  // namespace scull
