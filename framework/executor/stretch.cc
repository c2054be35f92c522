#include "framework/executor/stretch.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <set>

#include "framework/registry/op_table.h"

namespace scull {
namespace {

constexpr size_t kMostSituations = 32;
// Recording costs as much as a few runs, so it waits for a sign that it will pay.
constexpr int kSightingsToRecord = 3;

bool HoldsElements(const Variable& variable) {
  return variable.IsType<DenseTensor>() && variable.Get<DenseTensor>().initialized();
}

void AppendList(const auto& list, std::vector<int64_t>& numbers) {
  numbers.push_back(std::ssize(list));
  numbers.insert(numbers.end(), list.begin(), list.end());
}

}  // namespace

Stretch::Snapshot::Snapshot(Variable& variable)
    : variable_(&variable),
      tensor_(variable.Get<DenseTensor>()),
      is_on_device_(!tensor_.place().is_cpu()) {
  if (is_on_device_) {
    buffer_ = tensor_.buffer();
    offset_ = static_cast<const char*>(tensor_.raw_data()) -
              static_cast<const char*>(tensor_.buffer()->data);
    tensor_.ResetBuffer();
  } else if (tensor_.initialized()) {
    tensor_ = CopyTo(tensor_, CPUPlace());
  }
}

void Stretch::Snapshot::Restore() const {
  DenseTensor& tensor = *variable_->GetMutable<DenseTensor>() = tensor_;
  if (is_on_device_) tensor.ResetBuffer(buffer_.lock(), offset_);
}

bool Stretch::Admits(const BoundOp& op) {
  const OpSchema& schema = op.schema();
  const std::string& type = op.op().Type();
  const auto is_variable = [](const SlotSpec& slot) { return slot.use == SlotUse::kVariable; };
  return schema.pure && GetOpInfo(type).traits.is_built_in && !HasUsersKernel(type) &&
         std::ranges::none_of(schema.inputs, is_variable) &&
         std::ranges::none_of(schema.outputs, is_variable);
}

Stretch::Stretch(std::span<const BoundOp* const> steps, const Scope& scope,
                 const NameSet& constants)
    : steps_(steps.begin(), steps.end()), memories_(kMostSituations) {
  std::set<const Variable*> known;
  const auto note = [&](const std::vector<std::string>& names, std::vector<Variable*>& list) {
    for (const std::string& name : names) {
      Variable* variable = scope.FindVar(name);
      if (!constants.contains(name) && known.insert(variable).second) list.push_back(variable);
    }
  };
  for (size_t step = 0; step < steps.size(); ++step) {
    note(steps[step]->op().desc().InputNames(), inputs_);
    first_readers_.resize(inputs_.size(), step);
    note(steps[step]->op().desc().OutputNames(), outputs_);
  }
}

// What is on the host is part of the situation, and so has to be small.
std::optional<size_t> Stretch::FindUnfitReader() const {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (!HoldsElements(*inputs_[i])) return first_readers_[i];
    const auto& tensor = inputs_[i]->Get<DenseTensor>();
    if (tensor.place().is_cpu() && tensor.numel() > kSmallTensor) return first_readers_[i];
  }
  return {};
}

Stretch::Situation Stretch::Survey(const Arena& arena) const {
  Situation situation = arena.HoldersOfDeviceSlots();
  for (const Variable* input : inputs_) {
    const auto& tensor = input->Get<DenseTensor>();
    const bool is_on_host = tensor.place().is_cpu();
    situation.insert(situation.end(),
                     {static_cast<int64_t>(tensor.dtype()), is_on_host, std::ssize(tensor.lod())});
    AppendList(tensor.dims(), situation);
    for (const auto& level : tensor.lod()) AppendList(level, situation);
    if (is_on_host) {
      AppendList(std::span(static_cast<const char*>(tensor.raw_data()), tensor.bytes()), situation);
    } else {
      situation.push_back(reinterpret_cast<intptr_t>(tensor.raw_data()));
    }
  }
  return situation;
}

std::optional<size_t> Stretch::Run(DeviceQueue& queue, Arena& arena,
                                   FunctionRef<void(size_t)> run_step) {
  if (std::exchange(arena_generation_, arena.generation()) != arena.generation()) memories_.Clear();
  std::optional<size_t> obstacle = FindUnfitReader();
  if (!obstacle) {
    Memory& memory = memories_.Get(Survey(arena), [] { return Memory(); });
    if (std::ranges::any_of(memory.results, &Snapshot::is_lost)) memory = {};
    if (!memory.work && ++memory.times_seen >= kSightingsToRecord) {
      obstacle = Record(queue, arena, run_step, memory);
    }
    if (memory.work) {
      memory.work->Replay();
      for (const Snapshot& result : memory.results) result.Restore();
      arena.NoteNeeds(memory.needs);
      return {};
    }
  }
  for (size_t step = 0; step < steps_.size(); ++step) run_step(step);
  // A step that only needed more memory will not be in the way again.
  return arena.generation() == arena_generation_ ? obstacle : std::nullopt;
}

// Nothing runs on the device meanwhile, so after a failure the inputs are as they were.
std::optional<size_t> Stretch::Record(DeviceQueue& queue, Arena& arena,
                                      FunctionRef<void(size_t)> run_step, Memory& memory) {
  std::vector<Snapshot> before;
  std::vector<std::shared_ptr<Buffer>> outside_arena;
  for (Variable* input : inputs_) {
    before.emplace_back(*input);
    const std::shared_ptr<Buffer>& buffer = input->Get<DenseTensor>().buffer();
    if (!arena.IsSlot(buffer)) outside_arena.push_back(buffer);
  }
  size_t step = 0;
  try {
    arena.PinDeviceSlots(true);
    const absl::Cleanup unpin = [&] { arena.PinDeviceSlots(false); };
    queue.BeginRecording();
    for (; step < steps_.size(); ++step) run_step(step);
    memory.work = queue.EndRecording();
  } catch (const Error& error) {
    queue.DropRecording();
    if (error.code() != StatusCode::kInternal) throw;
    arena.Serve(nullptr);
    for (Variable* output : outputs_) {
      if (HoldsElements(*output)) output->GetMutable<DenseTensor>()->ResetBuffer();
    }
    for (const Snapshot& input : before) input.Restore();
    return std::min(step, steps_.size() - 1);
  } catch (...) {
    queue.DropRecording();
    throw;
  }

  for (Variable* input : inputs_) memory.results.emplace_back(*input);
  for (Variable* output : outputs_) {
    if (HoldsElements(*output)) memory.results.emplace_back(*output);
  }
  memory.needs = arena.Needs();
  for (const BoundOp* op : steps_) op->ListCopiesOfConstants(memory.constant_copies);
  return {};
}

}  // namespace scull
