#pragma once

// What the kernels that rank and suppress boxes share.

#include <span>

#include "framework/core/cpu_context.h"
#include "ops/vision/nms.h"

namespace scull {

struct Candidate {
  const float* box;
  float score;
  int32_t index;  // of the box
  int32_t group;  // its class, or its image
};

// A list in the arena, with room for a number of candidates that is known beforehand.
class Candidates {
 public:
  Candidates(const CPUContext& ctx, int64_t capacity)
      : memory_(DataType::kUInt8, {capacity, sizeof(Candidate)}),
        items_(static_cast<Candidate*>(ctx.Alloc(&memory_))) {}

  size_t size() const { return size_; }
  std::span<Candidate> From(size_t first) const { return {items_ + first, size_ - first}; }
  void push_back(const Candidate& candidate) { items_[size_++] = candidate; }
  // Drops all but `count` of the candidates from `first` on.
  void Keep(size_t first, size_t count) { size_ = first + count; }

 private:
  DenseTensor memory_;
  Candidate* items_;
  size_t size_ = 0;
};

// Intersection over union of two rectangles, or of two polygons if `box_size` is over 4.
float Overlap(const float* a, const float* b, float edge, int64_t box_size = 4);

// Moves the best `most` to the front, best first, and returns their number. Ties go to the lower
// group, then the lower index.
size_t RankBest(std::span<Candidate> candidates, int64_t most);

// Moves those that survive, `most` at most, to the front, in order, and returns their number.
size_t Suppress(std::span<Candidate> ranked, Suppression suppression, int64_t most, float edge,
                int64_t box_size = 4);

// Writes how many rows each image has.
void WriteCounts(const CPUContext& ctx, const std::vector<size_t>& offsets, DenseTensor* counts);

}  // namespace scull
