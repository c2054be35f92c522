// The steps between a region proposal network and the head that classifies its regions.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "framework/registry/kernel_function.h"
#include "kernels/cpu/vision/suppression.h"
#include "ops/vision/boxes.h"

namespace scull {
namespace {

void WriteBoxes(const CPUContext& ctx, std::span<const Candidate> boxes, DenseTensor* out) {
  float* row = ctx.Alloc<float>(&out->Resize({std::ssize(boxes), 4}));
  for (const Candidate& candidate : boxes) row = std::copy_n(candidate.box, 4, row);
}

// Moves and stretches an anchor by deltas that lie `step` apart, and clips it to the image, whose
// row is height, width and perhaps scale. Returns whether the box is large enough to propose.
bool Decode(const float* anchor, const float* variances, const float* deltas, int64_t step,
            const float* image, const ProposalSpec& spec, float* box) {
  const float largest_stretch = std::log(1000.0F / 16);
  bool fits = true;
  for (int low = 0, high = 2; low < 2; ++low, ++high) {  // x, then y
    const float size = anchor[high] - anchor[low] + spec.edge;
    const float centre = variances[low] * deltas[low * step] * size + (anchor[low] + size / 2);
    const float half =
        std::exp(std::min(variances[high] * deltas[high * step], largest_stretch)) * size / 2;
    const float last = image[1 - low] - spec.edge;
    box[low] = std::max(std::min(centre - half, last), 0.0F);
    box[high] = std::max(std::min(centre + half - spec.edge, last), 0.0F);
    fits = fits &&
           (box[high] - box[low]) / (spec.knows_scale ? image[2] : 1) + spec.edge >= spec.min_size;
  }
  return fits;
}

template <typename T, typename Context>
void GenerateProposals(const Context& ctx, const DenseTensor& scores, const DenseTensor& deltas,
                       const DenseTensor& images, const DenseTensor& anchors,
                       const DenseTensor& variances, const ProposalSpec& spec, DenseTensor* rois,
                       DenseTensor* probabilities, DenseTensor* counts) {
  static constexpr float kNoBox[4] = {};
  const int64_t batch = scores.dims()[0];
  const int64_t kinds = scores.dims()[1];
  const int64_t cells = scores.dims().Product(2, 4);
  Candidates found(ctx, scores.numel() + batch);
  DenseTensor decoded(DataType::kFloat32,
                      {batch, std::min(kinds * cells, spec.most_candidates), 4});
  float* box = ctx.template Alloc<float>(&decoded);
  std::vector<size_t> offsets{0};

  for (int64_t n = 0; n < batch; ++n) {
    // Anchors are stored cell by cell, and predictions kind by kind.
    const auto plane_of = [&](int64_t anchor) { return n * kinds + anchor % kinds; };
    const size_t first = found.size();
    for (int64_t i = 0; i < kinds * cells; ++i) {
      found.push_back(
          {nullptr, scores.data<T>()[plane_of(i) * cells + i / kinds], static_cast<int32_t>(i), 0});
    }
    found.Keep(first, RankBest(found.From(first), spec.most_candidates));

    const std::span<Candidate> ranked = found.From(first);
    found.Keep(first, 0);
    for (const Candidate& candidate : ranked) {
      const int64_t i = candidate.index;
      if (Decode(anchors.data<T>() + 4 * i, variances.data<T>() + 4 * i,
                 deltas.data<T>() + 4 * plane_of(i) * cells + i / kinds, cells,
                 images.data<T>() + n * images.dims()[1], spec, box)) {
        found.push_back({std::exchange(box, box + 4), candidate.score, candidate.index, 0});
      }
    }
    if (spec.suppression.threshold > 0) {
      found.Keep(first,
                 Suppress(found.From(first), spec.suppression, spec.most_proposals, spec.edge));
    }
    if (found.size() == first) found.push_back({kNoBox, 0, 0, 0});
    offsets.push_back(found.size());
  }

  WriteBoxes(ctx, found.From(0), rois);
  T* best = ctx.template Alloc<T>(&probabilities->Resize({std::ssize(found), 1}));
  std::ranges::transform(found.From(0), best, &Candidate::score);
  WriteCounts(ctx, offsets, counts);
  if (!spec.knows_scale) return;
  rois->set_lod({offsets});
  probabilities->set_lod({offsets});
}

// The offsets at which each image's boxes start, once they are sorted by image.
std::vector<size_t> OffsetsOf(std::span<const Candidate> boxes, int64_t images) {
  std::vector<size_t> offsets(images + 1);
  for (const Candidate& box : boxes) ++offsets[box.group + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

// Adds every box of a list, grouped by image and numbered on from the last. Returns the images.
int64_t AddBoxes(const DenseTensor& rois, const DenseTensor* counts, const float* scores,
                 Candidates& all) {
  const BoxesByImage batch(rois, counts);
  for (int64_t image = 0, row = 0; image < batch.images(); ++image) {
    for (const int64_t end = row + batch.CountOf(image); row < end; ++row) {
      all.push_back({rois.data<float>() + 4 * row, scores ? scores[row] : 0,
                     static_cast<int32_t>(all.size()), static_cast<int32_t>(image)});
    }
  }
  return batch.images();
}

template <typename T, typename Context>
void DistributeProposals(const Context& ctx, const DenseTensor& rois, const DenseTensor* rois_num,
                         int min_level, int refer_level, int refer_scale, bool pixel_offset,
                         OutputList levels, OutputList counts, DenseTensor* restore_index) {
  Candidates all(ctx, rois.dims()[0]);
  const int64_t images = AddBoxes(rois, rois_num, nullptr, all);
  const float edge = pixel_offset ? 1 : 0;
  const auto level_of = [&](const float* box) {
    const bool is_valid = box[2] >= box[0] && box[3] >= box[1];
    const float side =
        is_valid ? std::sqrt((box[2] - box[0] + edge) * (box[3] - box[1] + edge)) : 0;
    const float level = std::floor(std::log2(side / refer_scale + 1e-6F) + refer_level) - min_level;
    return level > 0 ? static_cast<size_t>(std::min<float>(level, levels.size() - 1)) : 0;
  };

  auto* position = ctx.template Alloc<int32_t>(restore_index);
  Candidates sorted(ctx, rois.dims()[0]);
  for (size_t level = 0; level < levels.size(); ++level) {
    const size_t first = sorted.size();
    for (const Candidate& candidate : all.From(0)) {
      if (level_of(candidate.box) != level) continue;
      position[candidate.index] = static_cast<int32_t>(sorted.size());
      sorted.push_back(candidate);
    }
    WriteBoxes(ctx, sorted.From(first), &levels[level]);
    levels[level].set_lod({OffsetsOf(sorted.From(first), images)});
    if (!counts.empty()) WriteCounts(ctx, levels[level].lod()[0], &counts[level]);
  }
}

template <typename T, typename Context>
void CollectProposals(const Context& ctx, InputList levels, InputList scores, InputList rois_num,
                      int most, DenseTensor* rois, DenseTensor* counts) {
  int64_t total = 0;
  for (const DenseTensor& level : scores) total += level.numel();
  Candidates all(ctx, total);
  int64_t images = 0;
  for (size_t i = 0; i < levels.size(); ++i) {
    const DenseTensor* level_counts = rois_num.empty() ? nullptr : &rois_num[i];
    images = std::max(images, AddBoxes(levels[i], level_counts, scores[i].data<T>(), all));
  }
  all.Keep(0, RankBest(all.From(0), most));
  int32_t rank = 0;
  for (Candidate& candidate : all.From(0)) candidate.index = rank++;
  std::ranges::sort(all.From(0), {},
                    [](const Candidate& c) { return std::pair(c.group, c.index); });
  WriteBoxes(ctx, all.From(0), rois);
  rois->set_lod({OffsetsOf(all.From(0), images)});
  WriteCounts(ctx, rois->lod()[0], counts);
}

}  // namespace

SCULL_REGISTER_KERNEL(generate_proposals, CPU, ALL_LAYOUT, GenerateProposals, float);
SCULL_REGISTER_KERNEL(generate_proposals_v2, CPU, ALL_LAYOUT, GenerateProposals, float);
SCULL_REGISTER_KERNEL(distribute_fpn_proposals, CPU, ALL_LAYOUT, DistributeProposals, float);
SCULL_REGISTER_KERNEL(collect_fpn_proposals, CPU, ALL_LAYOUT, CollectProposals, float);

}  // namespace scull
