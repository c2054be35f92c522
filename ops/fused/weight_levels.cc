#include "ops/fused/weight_levels.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace scull {
namespace {

// Folding leaves a weight a few float32 roundings away from its level.
constexpr float kMostShare = 1e-6F;

// Goes in blocks that vectorise, and gives up after the first one that is off the grid.
bool ToLevels(const float* weights, int64_t count, float factor, int8_t* levels) {
  constexpr float kRounder = 0x1.8p23F;
  for (int64_t begin = 0, size = 8; begin < count; begin += size, size = 256) {
    int misses = 0;
    for (int64_t i = begin; i < std::min(begin + size, count); ++i) {
      const float exact = weights[i] * factor, rounded = exact + kRounder;
      misses += !(std::abs(rounded - kRounder - exact) <= kMostShare * std::abs(exact));
      levels[i] = static_cast<int8_t>(std::bit_cast<uint32_t>(rounded));
    }
    if (misses > 0) return false;
  }
  return true;
}

// The largest weight is nearly always at level 127 if each filter has its own scale.
std::optional<float> FindStep(const float* weights, int64_t count, int8_t* levels) {
  int32_t largest_bits = 0;  // magnitudes are in the order of their bits, and NaN comes last
  for (int64_t i = 0; i < count; ++i) {
    largest_bits = std::max(largest_bits, std::bit_cast<int32_t>(weights[i]) & INT32_MAX);
  }
  const auto largest = std::bit_cast<float>(largest_bits);
  if (largest < 1e-30F) {  // a dead filter, whose factor could overflow
    std::fill_n(levels, count, 0);
    return 0;
  }
  for (int level = 127; level > 0; --level) {
    const auto top = static_cast<float>(level);
    if (ToLevels(weights, count, top / largest, levels)) return largest / top;
  }
  return {};
}

}  // namespace

std::optional<WeightLevels> FindLevels(const DenseTensor& weights, int axis) {
  const DDim& dims = weights.dims();
  const int64_t filters = dims[axis], depth = weights.numel() / filters;
  WeightLevels found;
  int8_t* levels = found.levels.mutable_data<int8_t>({filters, depth});
  // Filters along axis 1 are gathered a few at a time, so that each cache line is read once.
  constexpr int64_t kBatch = 16;
  const int64_t pitch = axis == 0 ? depth : depth | 16;  // an odd number of cache lines, or nearly
  std::vector<float> gathered(axis == 0 ? 0 : std::min(kBatch, filters) * pitch);
  for (int64_t first = 0; first < filters; first += kBatch) {
    const int64_t count = std::min(kBatch, filters - first);
    const float* batch = axis == 0 ? weights.data<float>() + first * depth : gathered.data();
    const float* row = weights.data<float>() + first;
    for (int64_t k = 0; axis == 1 && k < depth; ++k, row += filters) {
      SCULL_PREFETCH(row + std::min<int64_t>(16, depth - 1 - k) * filters);
      for (int64_t i = 0; i < count; ++i) gathered[i * pitch + k] = row[i];
    }
    for (int64_t i = 0; i < count; ++i) {
      const auto step = FindStep(batch + i * pitch, depth, levels + (first + i) * depth);
      if (!step) return {};
      found.steps.push_back(*step);
    }
  }
  return found;
}

}  // namespace scull
