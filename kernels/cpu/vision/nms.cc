#include <algorithm>
#include <cmath>
#include <utility>

#include "framework/registry/kernel_function.h"
#include "kernels/cpu/vision/suppression.h"
#include "ops/vision/boxes.h"

namespace scull {
namespace {

// The detections of a batch, image after image.
struct Detections {
  Candidates found;
  std::vector<size_t> offsets{0};
};

// Finds each image's best detections, best first. `thin_out` gets one class's ranked candidates,
// moves those that it keeps to the front, and returns their number.
Detections Detect(const CPUContext& ctx, const DenseTensor& bboxes, const DenseTensor& scores,
                  const DenseTensor* rois_num, const DetectionSpec& spec,
                  FunctionRef<size_t(std::span<Candidate>)> thin_out) {
  const BoxesByImage batch(bboxes, spec.shares_boxes ? nullptr : rois_num);
  const int64_t images = spec.shares_boxes ? scores.dims()[0] : batch.images();
  SCULL_ENFORCE(spec.classes > 0 || images == 0, "Scores has no classes");
  SCULL_ENFORCE_LE(images, 1 << 24, "number of images");
  const float* all_boxes = bboxes.data<float>();
  const float* all_scores = scores.data<float>();
  const auto passes = [&](float score) { return score > spec.score_threshold; };
  Detections result{{ctx, std::count_if(all_scores, all_scores + scores.numel(), passes)}};
  Candidates& found = result.found;

  for (int64_t image = 0, first_row = 0; image < images; ++image) {
    const int64_t rows = spec.shares_boxes ? scores.dims()[2] : batch.CountOf(image);
    for (int32_t label = 0; rows > 0 && label < spec.classes; ++label) {
      if (label == spec.background) continue;
      const size_t first = found.size();
      for (int64_t row = 0; row < rows; ++row) {
        const int64_t box =
            spec.shares_boxes ? first_row + row : (first_row + row) * spec.classes + label;
        const float score =
            all_scores[spec.shares_boxes ? (image * spec.classes + label) * rows + row : box];
        if (passes(score)) {
          found.push_back(
              {all_boxes + box * spec.box_size, score, static_cast<int32_t>(box), label});
        }
      }
      found.Keep(first, RankBest(found.From(first), spec.most_candidates));
      found.Keep(first, thin_out(found.From(first)));
    }
    const size_t first = result.offsets.back();
    found.Keep(first, RankBest(found.From(first), spec.most_detections));
    result.offsets.push_back(found.size());
    first_row += rows;
  }
  return result;
}

void WriteRows(const CPUContext& ctx, const Candidates& found, int64_t box_size, DenseTensor* out,
               DenseTensor* index) {
  const auto count = static_cast<int64_t>(found.size());
  float* row = ctx.Alloc<float>(&out->Resize({count, box_size + 2}));
  int32_t* indices = ctx.Alloc<int32_t>(&index->Resize({count, 1}));
  for (const Candidate& detection : found.From(0)) {
    *row++ = static_cast<float>(detection.group);
    *row++ = detection.score;
    row = std::copy_n(detection.box, box_size, row);
    *indices++ = detection.index;
  }
}

// Writes the rows class by class, and returns each image's offset.
std::vector<size_t> SuppressByClass(const CPUContext& ctx, const DenseTensor& bboxes,
                                    const DenseTensor& scores, const DenseTensor* rois_num,
                                    const MulticlassNmsSpec& spec, DenseTensor* out,
                                    DenseTensor* index) {
  auto [found, offsets] =
      Detect(ctx, bboxes, scores, rois_num, spec, [&](std::span<Candidate> ranked) {
        return Suppress(ranked, spec.suppression, spec.most_detections, spec.edge, spec.box_size);
      });
  const auto order = [&](const Candidate& c) {
    return std::tuple(c.group, spec.shares_boxes ? -c.score : 0, c.index);
  };
  for (size_t i = 1; i < offsets.size(); ++i) {
    std::ranges::sort(found.From(offsets[i - 1]).first(offsets[i] - offsets[i - 1]), {}, order);
  }
  WriteRows(ctx, found, spec.box_size, out, index);
  return offsets;
}

template <typename T, typename Context>
void MulticlassNms3(const Context& ctx, const DenseTensor& bboxes, const DenseTensor& scores,
                    const DenseTensor* rois_num, const MulticlassNmsSpec& spec, DenseTensor* out,
                    DenseTensor* index, DenseTensor* counts) {
  WriteCounts(ctx, SuppressByClass(ctx, bboxes, scores, rois_num, spec, out, index), counts);
}

template <typename T, typename Context>
void MulticlassNms2(const Context& ctx, const DenseTensor& bboxes, const DenseTensor& scores,
                    const MulticlassNmsSpec& spec, DenseTensor* out, DenseTensor* index) {
  out->set_lod({SuppressByClass(ctx, bboxes, scores, nullptr, spec, out, index)});
  index->set_lod(out->lod());
}

template <typename T, typename Context>
void MulticlassNms(const Context& ctx, const DenseTensor& bboxes, const DenseTensor& scores,
                   const MulticlassNmsSpec& spec, DenseTensor* out) {
  DenseTensor index;
  MulticlassNms2<T>(ctx, bboxes, scores, spec, out, &index);
  if (out->numel() > 0) return;
  *ctx.template Alloc<T>(&out->Resize({1, 1})) = -1;
  out->set_lod({{0, 1}});
}

// A merged box is the mean of its members, weighted by their scores, and has their sum as its own.
template <typename T, typename Context>
void LocalityAwareNms(const Context& ctx, const DenseTensor& bboxes, const DenseTensor& scores,
                      const MulticlassNmsSpec& spec, DenseTensor* out) {
  DenseTensor merged_boxes(bboxes.dtype(), bboxes.dims()), sums(scores.dtype(), scores.dims());
  T* boxes = ctx.template Alloc<T>(&merged_boxes);
  T* score = ctx.template Alloc<T>(&sums);
  std::copy_n(bboxes.data<float>(), bboxes.numel(), boxes);
  std::copy_n(scores.data<float>(), scores.numel(), score);
  const int64_t size = spec.box_size;
  for (int64_t i = 0, run = 0; i < scores.numel(); ++i) {
    const T* box = boxes + i * size;
    T* mean = boxes + run * size;
    const bool joins = i % scores.dims()[2] != 0 &&
                       Overlap(box, mean, spec.edge, size) > spec.suppression.threshold;
    if (!joins) {
      run = i;
      continue;
    }
    for (int64_t k = 0; k < size; ++k) {
      mean[k] = (box[k] * score[i] + mean[k] * score[run]) / (score[i] + score[run]);
    }
    score[run] += std::exchange(score[i], -INFINITY);
  }
  MulticlassNms<T>(ctx, merged_boxes, sums, spec, out);
}

// Each score decays by the overlap with a better box, unless that one is itself overlapped as much.
template <typename T, typename Context>
void MatrixNms(const Context& ctx, const DenseTensor& bboxes, const DenseTensor& scores,
               const MatrixNmsSpec& spec, DenseTensor* out, DenseTensor* index,
               DenseTensor* counts) {
  DenseTensor scratch(DataType::kFloat32, {scores.dims()[2]});
  float* worst_overlap = ctx.template Alloc<float>(&scratch);
  const auto decay_scores = [&](std::span<Candidate> ranked) {
    for (size_t i = 0; i < ranked.size(); ++i) {
      float decay = 1;
      worst_overlap[i] = 0;
      for (size_t j = 0; j < i; ++j) {
        const float overlap = Overlap(ranked[i].box, ranked[j].box, spec.edge);
        const float other = worst_overlap[j];
        worst_overlap[i] = std::max(worst_overlap[i], overlap);
        decay = std::min(decay, spec.gaussian
                                    ? std::exp((other * other - overlap * overlap) * spec.sigma)
                                    : (1 - overlap) / (1 - other));
      }
      ranked[i].score *= decay;
    }
    const auto is_faint = [&](const Candidate& c) { return !(c.score > spec.post_threshold); };
    return ranked.size() - std::ranges::remove_if(ranked, is_faint).size();
  };
  const Detections detections = Detect(ctx, bboxes, scores, nullptr, spec, decay_scores);
  WriteRows(ctx, detections.found, spec.box_size, out, index);
  WriteCounts(ctx, detections.offsets, counts);
}

template <typename T, typename Context>
void Nms(const Context& ctx, const DenseTensor& boxes, float threshold, DenseTensor* kept) {
  const int64_t count = boxes.dims()[0];
  Candidates all(ctx, count);
  for (int64_t i = 0; i < count; ++i) {
    all.push_back({boxes.data<T>() + 4 * i, 0, static_cast<int32_t>(i), 0});
  }
  all.Keep(0, Suppress(all.From(0), {threshold}, count, 0));
  auto* indices = ctx.template Alloc<int64_t>(&kept->Resize({std::ssize(all)}));
  std::ranges::transform(all.From(0), indices, &Candidate::index);
}

}  // namespace

SCULL_REGISTER_KERNEL(multiclass_nms, CPU, ALL_LAYOUT, MulticlassNms, float);
SCULL_REGISTER_KERNEL(multiclass_nms2, CPU, ALL_LAYOUT, MulticlassNms2, float);
SCULL_REGISTER_KERNEL(multiclass_nms3, CPU, ALL_LAYOUT, MulticlassNms3, float);
SCULL_REGISTER_KERNEL(locality_aware_nms, CPU, ALL_LAYOUT, LocalityAwareNms, float);
SCULL_REGISTER_KERNEL(matrix_nms, CPU, ALL_LAYOUT, MatrixNms, float);
SCULL_REGISTER_KERNEL(nms, CPU, ALL_LAYOUT, Nms, float);

}  // namespace scull
