#include "kernels/cpu/vision/suppression.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <tuple>

namespace scull {
namespace {

struct Point {
  double x, y;
};
using Triangle = std::array<Point, 3>;

// Twice the area of a triangle, negative if it runs clockwise.
double Turn(Point a, Point b, Point c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// The area that `subject` shares with `clip`, negative if they run opposite ways round.
double SignedCommonArea(const Triangle& subject, const Triangle& clip) {
  const double turn = Turn(clip[0], clip[1], clip[2]);
  if (turn == 0) return 0;
  const double sign = turn > 0 ? 1 : -1;
  std::array<Point, 24> corners{subject[0], subject[1], subject[2]};  // a cut at most doubles them
  size_t count = 3;
  for (size_t side = 0; side < 3; ++side) {
    const auto depth = [&](Point p) { return sign * Turn(clip[side], clip[(side + 1) % 3], p); };
    const auto uncut = corners;
    const size_t uncut_count = std::exchange(count, 0);
    for (size_t i = 0; i < uncut_count; ++i) {
      const Point p = uncut[i];
      const Point q = uncut[(i + 1) % uncut_count];
      if (depth(p) >= 0) corners[count++] = p;
      if (depth(p) * depth(q) < 0) {
        const double t = depth(p) / (depth(p) - depth(q));
        corners[count++] = {p.x + t * (q.x - p.x), p.y + t * (q.y - p.y)};
      }
    }
  }
  double area = 0;
  for (size_t i = 2; i < count; ++i) area += Turn(corners[0], corners[i - 1], corners[i]) / 2;
  return sign * area;
}

// A polygon, convex or not, is the signed sum of the triangles that fan out from its first corner.
float PolygonOverlap(const float* a, const float* b, int64_t box_size) {
  const auto fan = [](const float* p, int64_t i) {
    return Triangle{{{p[0], p[1]}, {p[i - 2], p[i - 1]}, {p[i], p[i + 1]}}};
  };
  const auto area_of = [](const Triangle& t) { return Turn(t[0], t[1], t[2]) / 2; };
  double area_a = 0, area_b = 0, common = 0;
  for (int64_t i = 4; i < box_size; i += 2) {
    area_a += area_of(fan(a, i));
    area_b += area_of(fan(b, i));
    for (int64_t j = 4; j < box_size; j += 2) common += SignedCommonArea(fan(a, i), fan(b, j));
  }
  if (area_a == 0 || area_b == 0) return 0;
  common = std::abs(common);
  return static_cast<float>(common / (std::abs(area_a) + std::abs(area_b) - common));
}

float AreaOf(const float* box, float edge) {
  if (box[2] < box[0] || box[3] < box[1]) return 0;
  return (box[2] - box[0] + edge) * (box[3] - box[1] + edge);
}

}  // namespace

float Overlap(const float* a, const float* b, float edge, int64_t box_size) {
  if (box_size > 4) return PolygonOverlap(a, b, box_size);
  if (b[0] > a[2] || b[2] < a[0] || b[1] > a[3] || b[3] < a[1]) return 0;
  const float common = (std::min(a[2], b[2]) - std::max(a[0], b[0]) + edge) *
                       (std::min(a[3], b[3]) - std::max(a[1], b[1]) + edge);
  return common / (AreaOf(a, edge) + AreaOf(b, edge) - common);
}

size_t RankBest(std::span<Candidate> candidates, int64_t most) {
  // A NaN ranks last: sorting needs a total order.
  const auto rank = [](const Candidate& c) {
    return std::tuple(std::isnan(c.score) ? std::numeric_limits<float>::infinity() : -c.score,
                      c.group, c.index);
  };
  const int64_t count = std::min<int64_t>(most, std::ssize(candidates));
  std::ranges::partial_sort(candidates, candidates.begin() + count, {}, rank);
  return count;
}

size_t Suppress(std::span<Candidate> ranked, Suppression suppression, int64_t most, float edge,
                int64_t box_size) {
  int64_t kept = 0;
  for (const Candidate& candidate : ranked) {
    if (kept == most) break;
    const auto is_apart = [&](const Candidate& better) {
      return Overlap(candidate.box, better.box, edge, box_size) <= suppression.threshold;
    };
    if (!std::ranges::all_of(ranked.first(kept), is_apart)) continue;
    ranked[kept++] = candidate;
    if (suppression.decay < 1 && suppression.threshold > 0.5F) {
      suppression.threshold *= suppression.decay;
    }
  }
  return kept;
}

void WriteCounts(const CPUContext& ctx, const std::vector<size_t>& offsets, DenseTensor* counts) {
  auto* count = ctx.Alloc<int32_t>(&counts->Resize({std::ssize(offsets) - 1}));
  for (size_t i = 1; i < offsets.size(); ++i) {
    *count++ = static_cast<int32_t>(offsets[i] - offsets[i - 1]);
  }
  counts->set_lod({});
}

}  // namespace scull
