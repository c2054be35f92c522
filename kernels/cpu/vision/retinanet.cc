#include "ops/vision/retinanet.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>

#include "framework/registry/kernel_function.h"
#include "kernels/cpu/vision/suppression.h"

namespace scull {
namespace {

using Corners = std::array<float, 4>;

// The box in the picture as it was before scaling. `info` is height, width and scale.
Corners DecodeInPicture(const float* delta, const float* anchor, const float* info) {
  Corners box;
  for (const int axis : {0, 1}) {
    const float size = anchor[axis + 2] - anchor[axis] + 1;
    const float centre = delta[axis] * size + (anchor[axis] + size / 2);
    const float half = std::exp(delta[axis + 2]) * size / 2;
    const float last = std::round(info[1 - axis] / info[2]) - 1;
    box[axis] = std::max(std::min((centre - half) / info[2], last), 0.0F);
    box[axis + 2] = std::max(std::min((centre + half - 1) / info[2], last), 0.0F);
  }
  return box;
}

// Suppresses within each class, and returns the best that are left, best first.
std::vector<Candidate> BestOfAllClasses(std::vector<Candidate> found, const RetinanetSpec& spec) {
  std::ranges::sort(found, {}, &Candidate::group);
  std::vector<Candidate> kept;
  for (std::span<Candidate> rest = found; !rest.empty();) {
    const auto end = std::ranges::upper_bound(rest, rest[0].group, {}, &Candidate::group);
    const std::span<Candidate> alike(rest.begin(), end);
    RankBest(alike, std::ssize(alike));
    const size_t count = Suppress(alike, spec.suppression, spec.most_detections, 1);
    std::copy_n(alike.begin(), count, std::back_inserter(kept));
    rest = rest.subspan(alike.size());
  }
  kept.resize(RankBest(kept, spec.most_detections));
  return kept;
}

template <typename T, typename Context>
void RetinanetDetections(const Context& ctx, InputList deltas, InputList scores, InputList anchors,
                         const DenseTensor& im_info, const RetinanetSpec& spec, DenseTensor* out) {
  const int64_t classes = scores[0].dims()[2];
  std::vector<float> rows;
  std::vector<size_t> offsets = {0};
  for (int64_t image = 0; image < im_info.dims()[0]; ++image) {
    std::deque<Corners> boxes;  // candidates point into it
    std::vector<Candidate> found;
    for (size_t level = 0; level < scores.size(); ++level) {
      const int64_t count = scores[level].dims()[1];
      const float* score = scores[level].data<float>() + image * count * classes;
      const float threshold = level + 1 < scores.size() ? spec.score_threshold : 0;
      Candidates passing(ctx, count * classes);
      for (int32_t i = 0; i < count * classes; ++i) {
        if (score[i] > threshold) passing.push_back({nullptr, score[i], i, 0});
      }
      passing.Keep(0, RankBest(passing.From(0), spec.most_candidates));
      for (const Candidate& best : passing.From(0)) {
        const int64_t anchor = best.index / classes;
        boxes.push_back(DecodeInPicture(deltas[level].data<float>() + 4 * (image * count + anchor),
                                        anchors[level].data<float>() + 4 * anchor,
                                        im_info.data<float>() + 3 * image));
        found.push_back({boxes.back().data(), best.score, static_cast<int32_t>(found.size()),
                         static_cast<int32_t>(best.index % classes)});
      }
    }
    for (const Candidate& detection : BestOfAllClasses(std::move(found), spec)) {
      rows.insert(rows.end(), {static_cast<float>(detection.group + 1), detection.score});
      rows.insert(rows.end(), detection.box, detection.box + 4);
    }
    offsets.push_back(rows.size() / 6);
  }
  std::ranges::copy(rows, ctx.template Alloc<T>(&out->Resize({std::ssize(rows) / 6, 6})));
  out->set_lod({std::move(offsets)});
}

}  // namespace

SCULL_REGISTER_KERNEL(retinanet_detection_output, CPU, ALL_LAYOUT, RetinanetDetections, float);

}  // namespace scull
