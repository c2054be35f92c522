#pragma once

#include <optional>
#include <span>
#include <vector>

#include "framework/core/device_queue.h"
#include "framework/core/function_ref.h"
#include "framework/core/names.h"
#include "framework/core/recently_used.h"
#include "framework/core/scope.h"
#include "framework/executor/arena.h"
#include "framework/registry/bound_op.h"

namespace scull {

// Consecutive steps whose work a device can record once and then replay.
//
// A small layer takes a GPU less time than it takes the host to launch it. But pure ops launch the
// same work whenever they meet the same situation: inputs with the same shapes and addresses, the
// same values in those that are on the host, and the same slots of the arena free. So the third
// time that a situation comes, the work is recorded, and from then on the steps are skipped.
class Stretch {
 public:
  // Whether the op does nothing that a replay would leave out.
  static bool Admits(const BoundOp& op);

  Stretch(std::span<const BoundOp* const> steps, const Scope& scope, const NameSet& constants);

  // Has the effect of `run_step` on each step in turn. It may return the number of a step that
  // cannot be recorded, such as one that waits for the device.
  std::optional<size_t> Run(DeviceQueue& queue, Arena& arena, FunctionRef<void(size_t)> run_step);

 private:
  using Situation = std::vector<int64_t>;

  // A variable's value, without a hold on its slot.
  class Snapshot {
   public:
    explicit Snapshot(Variable& variable);
    bool is_lost() const { return is_on_device_ && buffer_.expired(); }
    void Restore() const;

   private:
    Variable* variable_;
    DenseTensor tensor_;  // with its elements only if they are on the host
    bool is_on_device_;
    std::weak_ptr<Buffer> buffer_;
    size_t offset_ = 0;
  };

  struct Memory {
    int times_seen = 0;
    std::unique_ptr<Recording> work;
    std::vector<Snapshot> results;
    std::vector<size_t> needs;
    std::vector<std::shared_ptr<Buffer>> constant_copies;
  };

  std::optional<size_t> FindUnfitReader() const;
  Situation Survey(const Arena& arena) const;
  std::optional<size_t> Record(DeviceQueue& queue, Arena& arena, FunctionRef<void(size_t)> run_step,
                               Memory& memory);

  std::vector<const BoundOp*> steps_;
  std::vector<Variable*> inputs_;      // read before any step writes them, and not constant
  std::vector<size_t> first_readers_;  // of each of those
  std::vector<Variable*> outputs_;
  RecentlyUsed<Situation, Memory> memories_;
  uint64_t arena_generation_ = 0;
};

}  // namespace scull
