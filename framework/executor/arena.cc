#include "framework/executor/arena.h"

#include <algorithm>
#include <utility>

namespace scull {
namespace {

// A small tensor that settles in a large slot would force the next large one to make another.
constexpr size_t kMostWaste = 8;
constexpr size_t kSmallestSlot = 256;
// With very many tensors alive at once, a search of them all would make the first run quadratic.
constexpr size_t kMostSlotsSearched = 256;

bool IsFree(const std::shared_ptr<Buffer>& buffer) { return buffer.use_count() <= 1; }
size_t SizeOf(const std::shared_ptr<Buffer>& buffer) { return buffer ? buffer->size : 0; }

}  // namespace

class Arena::Source final : public detail::BufferSource {
 public:
  Source(Arena& arena, DeviceContext& device)
      : arena_(arena), device_(device), previous_(std::exchange(device.source_, this)) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source() { device_.source_ = previous_; }

  std::shared_ptr<Buffer> Take(size_t bytes) override { return arena_.Take(device_, bytes); }

 private:
  Arena& arena_;
  DeviceContext& device_;
  detail::BufferSource* previous_;
};

Arena::Arena(int64_t max_bytes) : max_bytes_(max_bytes) {}
Arena::~Arena() = default;

void Arena::Attach(DeviceContext& device) {
  sources_.push_back(std::make_unique<Source>(*this, device));
}

std::shared_ptr<Buffer> Arena::Take(const DeviceContext& device, size_t bytes) {
  if (!leases_) {
    const bool has_source = lasting_source_ && device.place().is_cpu();
    return has_source ? lasting_source_->Take(bytes) : device.NewBuffer(bytes);
  }
  if (next_lease_ == leases_->size()) leases_->push_back(nullptr);
  Slot*& slot = (*leases_)[next_lease_++];
  if (!slot || slot->device != &device || !IsFree(slot->buffer)) slot = &ChooseSlot(device, bytes);
  if (!slot->buffer || slot->buffer->size < bytes) Grow(*slot, bytes);
  slot->needed = std::max(slot->needed, bytes);
  return slot->buffer;
}

// The tightest free slot that fits; failing that, the one that has least to grow; or a new one.
Arena::Slot& Arena::ChooseSlot(const DeviceContext& device, size_t bytes) {
  Slot* fitting = nullptr;
  Slot* too_small = nullptr;
  const auto consider = [&](Slot& slot) {
    const size_t size = SizeOf(slot.buffer);
    if (slot.device != &device || !IsFree(slot.buffer)) return;
    if (size < bytes) {
      if (!too_small || size > SizeOf(too_small->buffer)) too_small = &slot;
    } else if (size / kMostWaste <= std::max(bytes, kSmallestSlot)) {
      if (!fitting || size < SizeOf(fitting->buffer)) fitting = &slot;
    }
  };
  const size_t older = slots_.size() - std::min(slots_.size(), kMostSlotsSearched);
  for (size_t i = older; i < slots_.size(); ++i) consider(slots_[i]);
  if (!fitting && older > 0) {
    // The older slots take turns. If they were never searched, every run would add to them.
    const size_t start = std::exchange(next_search_, next_search_ + kMostSlotsSearched);
    for (size_t i = 0; i < std::min(older, kMostSlotsSearched); ++i) {
      consider(slots_[(start + i) % older]);
    }
  }
  if (fitting) return *fitting;
  return too_small ? *too_small : slots_.emplace_back(Slot{&device, nullptr});
}

void Arena::Grow(Slot& slot, size_t bytes) {
  bytes_held_[slot.device] -= SizeOf(slot.buffer);
  slot.buffer.reset();
  const size_t total = bytes_held_[slot.device] + bytes;
  if (std::cmp_greater(total, max_bytes_)) {
    Fail(StatusCode::kResourceExhausted, "the run needs at least ", total,
         " bytes of activations on ", slot.device->place(), "; the limit is ", max_bytes_);
  }
  slot.buffer = slot.device->NewBuffer(std::max(bytes, kSmallestSlot));
  bytes_held_[slot.device] += slot.buffer->size;
}

bool Arena::HasSlotToItself(const DenseTensor& tensor) const {
  return tensor.buffer().use_count() == 2 &&
         std::ranges::find(slots_, tensor.buffer(), &Slot::buffer) != slots_.end();
}

bool Arena::IsSoleUser(const DenseTensor& tensor) const {
  const std::shared_ptr<Buffer>& buffer = tensor.buffer();
  return !buffer || (buffer.use_count() == 1 && buffer->owner.use_count() == 1) ||
         HasSlotToItself(tensor);
}

size_t Arena::NeedOfLastRun() const {
  size_t bytes = 0;
  for (const Slot& slot : slots_) bytes += std::max(slot.needed, kSmallestSlot);
  return bytes;
}

bool Arena::IsOversized() const {
  std::vector<size_t> needs(earlier_needs_.begin(), earlier_needs_.end());
  needs.push_back(NeedOfLastRun());
  std::ranges::sort(needs, std::greater());
  size_t held = 0;
  for (const auto& [device, bytes] : bytes_held_) held += bytes;
  return held > 2 * needs[1];
}

void Arena::BeginRun() {
  std::shift_right(earlier_needs_.begin(), earlier_needs_.end(), 1);
  earlier_needs_[0] = NeedOfLastRun();
  for (Slot& slot : slots_) {
    slot.needed = 0;
    if (IsFree(slot.buffer)) continue;
    bytes_held_[slot.device] -= slot.buffer->size;
    slot.buffer.reset();
  }
}

void Arena::Clear() {
  for (Slot& slot : slots_) slot.buffer.reset();
  bytes_held_.clear();
}

}  // namespace scull
