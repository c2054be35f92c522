#include "ops/vision/boxes.h"

#include <algorithm>
#include <cmath>

#include "kernels/common/nn/activation_functors.h"
#include "kernels/common/strided.h"

namespace scull {
namespace {

template <typename T, typename Context>
void BoxCoder(const Context& ctx, const DenseTensor& prior_box, const DenseTensor* prior_box_var,
              const DenseTensor& target_box, const BoxCoderSpec& spec, DenseTensor* output_box) {
  const BoxCoderSpec coder = spec;
  const T* priors = prior_box.data<T>();
  const T* variances = prior_box_var ? prior_box_var->data<T>() : nullptr;
  const T* targets = target_box.data<T>();
  T* output = ctx.template Alloc<T>(output_box);
  const auto code = [=] SCULL_DEVICE(int64_t i) {
    const int64_t row = i / coder.columns;
    const int64_t first = 4 * (coder.prior_by_row ? row : i % coder.columns);
    const T* target = targets + 4 * (coder.encodes ? row : i);
    T* out = output + 4 * i;
    for (int low = 0, high = 2; low < 2; ++low, ++high) {  // x, then y
      const T size = priors[first + high] - priors[first + low] + coder.edge;
      const T centre = priors[first + low] + size / 2;
      const T centre_variance = variances ? variances[first + low] : coder.variances[low];
      const T size_variance = variances ? variances[first + high] : coder.variances[high];
      if (coder.encodes) {
        out[low] = ((target[low] + target[high]) / 2 - centre) / size / centre_variance;
        out[high] =
            std::log(std::abs((target[high] - target[low] + coder.edge) / size)) / size_variance;
      } else {
        const T new_centre = centre_variance * target[low] * size + centre;
        const T new_size = std::exp(size_variance * target[high]) * size;
        out[low] = new_centre - new_size / 2;
        out[high] = new_centre + new_size / 2 - coder.edge;
      }
    }
  };
  ctx.Launch(coder.rows * coder.columns, code, 20);
}

template <typename T, typename Context>
void BoxClip(const Context& ctx, const DenseTensor& input, const DenseTensor& im_info,
             DenseTensor* output) {
  const BoxesByImage batch(input, nullptr);
  const bool row_is_image = input.lod().empty() && input.rank() > 2;
  const int64_t images = row_is_image ? input.dims()[0] : batch.images();
  SCULL_ENFORCE_EQ(im_info.dims()[0], images, "rows of ImInfo");
  const T* in = input.data<T>();
  T* out = ctx.template Alloc<T>(output);
  for (int64_t image = 0; image < images; ++image) {
    const T* info = im_info.data<T>() + 3 * image;
    const int64_t count =
        (row_is_image ? 1 : batch.CountOf(image)) * input.numel() / input.dims()[0];
    ctx.Launch(count, [=] SCULL_DEVICE(int64_t i) {
      out[i] = std::max<T>(std::min<T>(in[i], std::round(info[1 - i % 2] / info[2]) - 1), 0);
    });
    in += count;
    out += count;
  }
}

template <typename T, typename Context>
void IouSimilarity(const Context& ctx, const DenseTensor& x, const DenseTensor& y, bool normalized,
                   DenseTensor* out) {
  const T* xs = x.data<T>();
  const T* ys = y.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const int64_t columns = y.dims()[0];
  const T edge = normalized ? 0 : 1;
  const auto compare = [=] SCULL_DEVICE(int64_t i) {
    const T* a = xs + i / columns * 4;
    const T* b = ys + i % columns * 4;
    T common = 1, area_a = 1, area_b = 1;
    for (int k = 0; k < 2; ++k) {
      common *= std::max<T>(std::min(a[k + 2], b[k + 2]) - std::max(a[k], b[k]) + edge, 0);
      area_a *= a[k + 2] - a[k] + edge;
      area_b *= b[k + 2] - b[k] + edge;
    }
    output[i] = common / (area_a + area_b - common + T(1e-10));
  };
  ctx.Launch(out->numel(), compare, 5);
}

template <typename T>
struct DecodeYoloBox {
  SCULL_DEVICE void operator()(int64_t i) const {
    const int64_t cells = head.rows * head.columns;
    const int64_t cell = i % cells;
    const int64_t anchor = i / cells % head.anchors;
    const int64_t n = i / cells / head.anchors;
    // The channels: every anchor's IoU, if predicted, then each one's box, objectness and classes.
    const int64_t ious = head.predicts_iou ? head.anchors : 0;
    const T* image = input + n * (ious + head.anchors * (5 + head.classes)) * cells + cell;
    const T* logits = image + (ious + anchor * (5 + head.classes)) * cells;

    const math::Sigmoid<T> sigmoid{};
    T confidence = sigmoid(logits[4 * cells]);
    if (head.predicts_iou) {
      confidence = std::pow(confidence, T(1 - head.iou_weight)) *
                   std::pow(sigmoid(image[anchor * cells]), T(head.iou_weight));
    }
    const bool is_kept = !(confidence < head.threshold);
    for (int64_t k = 0; k < head.classes; ++k) {
      scores[i * head.classes + k] = is_kept ? confidence * sigmoid(logits[(5 + k) * cells]) : 0;
    }
    for (int k = 0; k < 2; ++k) {  // x, then y
      const auto length = static_cast<T>(image_sizes[2 * n + 1 - k]);
      const auto steps = static_cast<T>(k == 0 ? head.columns : head.rows);
      const auto step = static_cast<T>(k == 0 ? cell % head.columns : cell / head.columns);
      const T within = (sigmoid(logits[k * cells]) - T(0.5)) * head.centre_scale + T(0.5);
      const T centre = (step + within) * length / steps;
      const T size = std::exp(logits[(2 + k) * cells]) * anchor_sizes[2 * anchor + k] * length /
                     (head.downsample_ratio * steps);
      const T low = head.clips ? std::max<T>(0, centre - size / 2) : centre - size / 2;
      const T high = head.clips ? std::min<T>(length - 1, centre + size / 2) : centre + size / 2;
      boxes[4 * i + k] = is_kept ? low : 0;
      boxes[4 * i + k + 2] = is_kept ? high : 0;
    }
  }

  YoloHead head;
  const float* anchor_sizes;
  const T* input;
  const int32_t* image_sizes;
  T* boxes;
  T* scores;
};

template <typename T, typename Context>
void YoloBox(const Context& ctx, const DenseTensor& x, const DenseTensor& img_size,
             const YoloSpec& spec, DenseTensor* boxes, DenseTensor* scores) {
  const DenseTensor anchor_sizes = OnPlace(ctx, spec.anchor_sizes);
  ctx.Launch(
      boxes->numel() / 4,
      DecodeYoloBox<T>{spec.head, anchor_sizes.data<float>(), x.data<T>(), img_size.data<int32_t>(),
                       ctx.template Alloc<T>(boxes), ctx.template Alloc<T>(scores)},
      static_cast<double>(40 + spec.head.classes));
}

}  // namespace

SCULL_COMMON_KERNEL(box_coder, BoxCoder, SCULL_REALS);
SCULL_COMMON_KERNEL(box_clip, BoxClip, SCULL_REALS);
SCULL_COMMON_KERNEL(iou_similarity, IouSimilarity, SCULL_REALS);
SCULL_COMMON_KERNEL(yolo_box, YoloBox, SCULL_REALS);

}  // namespace scull
