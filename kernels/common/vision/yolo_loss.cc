#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/common/nn/activation_functors.h"
#include "kernels/common/pick.h"
#include "kernels/common/strided.h"

namespace scull {
namespace {

struct CentredBox {
  SCULL_DEVICE bool IsPadding() const { return w < 1e-6 || h < 1e-6; }

  SCULL_DEVICE double Overlap(const CentredBox& other) const {
    const double shared = Shared(x, w, other.x, other.w) * Shared(y, h, other.y, other.h);
    return shared / (w * h + other.w * other.h - shared);
  }

  static SCULL_DEVICE double Shared(double a, double a_size, double b, double b_size) {
    const double end = std::fmin(a + a_size / 2, b + b_size / 2);
    return std::fmax(end - std::fmax(a - a_size / 2, b - b_size / 2), 0.0);
  }

  double x, y, w, h;
};

SCULL_DEVICE double LogitEntropy(double logit, double truth) {
  return (1 - truth) * logit - math::LogSigmoid<double>()(logit);
}

// X has a plane for each of x, y, w, h, objectness and the classes, for each anchor of the mask.
template <typename T>
struct YoloImageLoss {
  static constexpr T kIgnored = -1;

  SCULL_DEVICE void operator()(int64_t image) const {
    T* wanted = objectness + image * heads * cells;
    for (int64_t i = 0; i < heads * cells; ++i) {
      wanted[i] = IsNearTruth(image, i / cells, i % cells) ? kIgnored : 0;
    }
    double loss = 0;
    for (int64_t box = image * boxes; box < (image + 1) * boxes; ++box) {
      const CentredBox truth = Truth(box);
      const int64_t head = truth.IsPadding() ? heads : HeadFor(truth);
      if (head == heads) continue;
      const auto column = ConvertElement<int32_t>(truths[box * 4] * static_cast<T>(side));
      const auto row = ConvertElement<int32_t>(truths[box * 4 + 1] * static_cast<T>(side));
      const int64_t cell = row * side + column;
      if (!guard.Within(cell, cells)) return;
      const T score = wanted[head * cells + cell] = scores ? scores[box] : 1;
      const T* guess = Guess(image, head, cell);
      const CentredBox anchor = Anchor(mask[head]);
      const double misplacement = LogitEntropy(guess[0], truth.x * side - column) +
                                  LogitEntropy(guess[cells], truth.y * side - row) +
                                  std::abs(guess[2 * cells] - std::log(truth.w / anchor.w)) +
                                  std::abs(guess[3 * cells] - std::log(truth.h / anchor.h));
      loss += score * misplacement * (2 - truth.w * truth.h);
      for (int64_t k = 0; k < classes; ++k) {
        loss += score * LogitEntropy(guess[(5 + k) * cells], k == labels[box] ? 1 - doubt : doubt);
      }
    }
    for (int64_t i = 0; i < heads * cells; ++i) {
      const T logit = Guess(image, i / cells, i % cells)[4 * cells];
      if (wanted[i] > 1e-5) {
        loss += wanted[i] * LogitEntropy(logit, 1);
      } else if (wanted[i] > kIgnored / 2) {
        loss += LogitEntropy(logit, 0);
      }
    }
    losses[image] = static_cast<T>(loss);
  }

  SCULL_DEVICE const T* Guess(int64_t image, int64_t head, int64_t cell) const {
    return input + (image * heads + head) * (5 + classes) * cells + cell;
  }
  SCULL_DEVICE CentredBox Truth(int64_t box) const {
    return {truths[box * 4], truths[box * 4 + 1], truths[box * 4 + 2], truths[box * 4 + 3]};
  }
  SCULL_DEVICE CentredBox Anchor(int64_t i) const {
    return {0, 0, anchors[2 * i] / pixels, anchors[2 * i + 1] / pixels};
  }

  // A guess that nearly fits a true box is not blamed for seeing an object.
  SCULL_DEVICE bool IsNearTruth(int64_t image, int64_t head, int64_t cell) const {
    const T* guess = Guess(image, head, cell);
    const CentredBox anchor = Anchor(mask[head]);
    const CentredBox found = {Centre(cell % side, guess[0]), Centre(cell / side, guess[cells]),
                              std::exp(guess[2 * cells]) * anchor.w,
                              std::exp(guess[3 * cells]) * anchor.h};
    double best = 0;
    for (int64_t box = image * boxes; box < (image + 1) * boxes; ++box) {
      if (!Truth(box).IsPadding()) best = std::fmax(best, found.Overlap(Truth(box)));
    }
    return best > ignore_thresh;
  }
  SCULL_DEVICE double Centre(int64_t position, double logit) const {
    return (position + 0.5 + (math::Sigmoid<double>()(logit) - 0.5) * scale_x_y) / side;
  }

  // Where the anchor of the most similar size is in the mask, or `heads` if it is not there.
  SCULL_DEVICE int64_t HeadFor(const CentredBox& truth) const {
    int64_t best = 0, head = 0;
    float most = 0;  // in single precision, so that ties fall as they do in Paddle
    for (int64_t i = 0; i < anchor_count; ++i) {
      const auto overlap = static_cast<float>(Anchor(i).Overlap({0, 0, truth.w, truth.h}));
      if (!(overlap > most)) continue;
      most = overlap;
      best = i;
    }
    while (head < heads && mask[head] != best) ++head;
    return head;
  }

  const T* input;
  const T* truths;
  const T* scores;
  IndexReader labels;
  const int64_t* anchors;
  const int64_t* mask;
  int64_t anchor_count, heads, classes, boxes, side, cells;
  double pixels, ignore_thresh, scale_x_y, doubt;
  IndexGuard guard;
  T* objectness;
  T* losses;
};

template <typename T, typename Context>
void YoloLoss(const Context& ctx, const DenseTensor& x, const DenseTensor& gt_box,
              const DenseTensor& gt_label, const DenseTensor* gt_score, Ints anchors,
              Ints anchor_mask, int class_num, float ignore_thresh, int downsample_ratio,
              bool use_label_smooth, float scale_x_y, DenseTensor* loss) {
  const DenseTensor sizes = OnPlace(ctx, std::vector(anchors.begin(), anchors.end()));
  const DenseTensor mask = OnPlace(ctx, std::vector(anchor_mask.begin(), anchor_mask.end()));
  const int64_t heads = std::ssize(anchor_mask), side = x.dims()[2], boxes = gt_box.dims()[1];
  DenseTensor objectness(x.dtype(), {x.dims()[0], heads, side, side});
  const YoloImageLoss<T> functor{.input = x.data<T>(),
                                 .truths = gt_box.data<T>(),
                                 .scores = gt_score ? gt_score->data<T>() : nullptr,
                                 .labels = IndexReader(gt_label),
                                 .anchors = static_cast<const int64_t*>(sizes.raw_data()),
                                 .mask = static_cast<const int64_t*>(mask.raw_data()),
                                 .anchor_count = std::ssize(anchors) / 2,
                                 .heads = heads,
                                 .classes = class_num,
                                 .boxes = boxes,
                                 .side = side,
                                 .cells = side * side,
                                 .pixels = static_cast<double>(side) * downsample_ratio,
                                 .ignore_thresh = ignore_thresh,
                                 .scale_x_y = scale_x_y,
                                 .doubt = use_label_smooth ? 1.0 / std::max(class_num, 40) : 0,
                                 .guard = ctx.Guard("cell of a true box"),
                                 .objectness = ctx.template Alloc<T>(&objectness),
                                 .losses = ctx.template Alloc<T>(loss)};
  ctx.Launch(loss->numel(), functor, static_cast<double>(heads * side * side * (100 + 10 * boxes)));
}

}  // namespace

SCULL_COMMON_KERNEL(yolov3_loss, YoloLoss, SCULL_REALS);

}  // namespace scull
