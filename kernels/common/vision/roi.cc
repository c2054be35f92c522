#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/common/binary_functors.h"
#include "kernels/common/place.h"
#include "ops/vision/boxes.h"

namespace scull {
namespace {

// One cell of one region, in one channel. Pairs are (x, y).
template <typename T>
struct Bin {
  const T* plane;
  int64_t plane_size[2];
  const T* roi;
  int64_t index[2];
  int64_t count[2];
};

template <typename T, typename Reduce>
struct AtEachBin {
  SCULL_DEVICE void operator()(int64_t i) const {
    const int64_t plane = i / (dims[2] * dims[3]);
    const int64_t channel =
        Reduce::kChannelForEachCell ? i % (dims[1] * dims[2] * dims[3]) : plane % dims[1];
    output[i] = reduce(Bin<T>{image + channel * height * width,
                              {width, height},
                              rois + plane / dims[1] * 4,
                              {i % dims[3], i / dims[3] % dims[2]},
                              {dims[3], dims[2]}});
  }
  Reduce reduce;
  DDim dims;  // of the output
  int64_t height, width;
  const T* image;
  const T* rois;
  T* output;
};

template <typename T, typename Context, typename Reduce>
void ReduceBins(const Context& ctx, const DenseTensor& x, const DenseTensor& rois,
                const DenseTensor* rois_num, const Reduce& reduce, DenseTensor* out) {
  const BoxesByImage batch(rois, rois_num);
  SCULL_ENFORCE_EQ(batch.images(), x.dims()[0], "number of images that the regions belong to");
  AtEachBin<T, Reduce> bins{reduce,
                            out->dims(),
                            x.dims()[2],
                            x.dims()[3],
                            x.data<T>(),
                            rois.data<T>(),
                            ctx.template Alloc<T>(out)};
  for (int64_t image = 0; image < batch.images(); ++image) {
    const int64_t count = batch.CountOf(image) * out->dims().Product(1, 4);
    ctx.Launch(count, bins, 50);
    bins.image += x.dims().Product(1, 4);
    bins.rois += 4 * batch.CountOf(image);
    bins.output += count;
  }
}

// Holds any real, NaN too, to [0, most].
template <typename T>
SCULL_DEVICE int64_t HeldTo(T value, int64_t most) {
  return value >= static_cast<T>(most) ? most : value > 0 ? static_cast<int64_t>(value) : 0;
}

template <typename T>
struct MeanOfSamples {
  static constexpr bool kChannelForEachCell = false;

  // Evenly spaced samples along one axis of a bin. Those outside [begin, end) miss the image.
  struct Samples {
    T start, step;
    int64_t count, begin, end;
  };
  struct Neighbours {
    int64_t low, high;
    T low_weight, high_weight;
  };

  SCULL_DEVICE Samples SamplesOf(const Bin<T>& bin, int k) const {
    const T low = bin.roi[k] * scale - (aligned ? T(0.5) : 0);
    const T high = bin.roi[k + 2] * scale - (aligned ? T(0.5) : 0);
    const T size =
        (aligned ? high - low : std::max<T>(high - low, 1)) / static_cast<T>(bin.count[k]);
    const int64_t count = sampling_ratio > 0 ? sampling_ratio : HeldTo(std::ceil(size), 1 << 30);
    const T start = low + static_cast<T>(bin.index[k]) * size;
    const T step = size / static_cast<T>(std::max<int64_t>(count, 1));
    if (sampling_ratio > 0 || count < 2) return {start, step, count, 0, count};
    // Steps are over half a pixel, so a huge region costs no more than the image does.
    const int64_t begin = HeldTo((-2 - start) / step, count);
    return {start, step, count, begin, std::min(count, begin + 2 * bin.plane_size[k] + 8)};
  }

  SCULL_DEVICE static Neighbours Around(const Samples& samples, int64_t i, int64_t length) {
    const T at = samples.start + (static_cast<T>(i) + T(0.5)) * samples.step;
    if (!(at >= -1 && at <= static_cast<T>(length))) return {0, 0, 0, 0};
    const int64_t low = HeldTo(at, length - 1);
    const T fraction = std::max<T>(at, 0) - static_cast<T>(low);
    return {low, std::min(low + 1, length - 1), 1 - fraction, fraction};
  }

  SCULL_DEVICE T operator()(const Bin<T>& bin) const {
    const Samples xs = SamplesOf(bin, 0);
    const Samples ys = SamplesOf(bin, 1);
    T sum = 0;
    for (int64_t i = ys.begin; i < ys.end; ++i) {
      const Neighbours y = Around(ys, i, bin.plane_size[1]);
      const T* above = bin.plane + y.low * bin.plane_size[0];
      const T* below = bin.plane + y.high * bin.plane_size[0];
      for (int64_t j = xs.begin; j < xs.end; ++j) {
        const Neighbours x = Around(xs, j, bin.plane_size[0]);
        sum += y.low_weight * (x.low_weight * above[x.low] + x.high_weight * above[x.high]) +
               y.high_weight * (x.low_weight * below[x.low] + x.high_weight * below[x.high]);
      }
    }
    return sum / static_cast<T>(std::max<int64_t>(xs.count * ys.count, 1));
  }

  float scale;
  int sampling_ratio;
  bool aligned;
};

// The whole pixels of a bin that lie in the image.
template <typename T>
struct PixelsOfBin {
  SCULL_DEVICE void SetEdges(int k, T low, T high) {
    begin[k] = HeldTo(low, bin.plane_size[k]);
    end[k] = std::max(HeldTo(high, bin.plane_size[k]), begin[k]);
  }
  SCULL_DEVICE int64_t count() const { return (end[0] - begin[0]) * (end[1] - begin[1]); }

  template <typename Combine>
  SCULL_DEVICE T Fold(T result, Combine combine) const {
    for (int64_t y = begin[1]; y < end[1]; ++y) {
      const T* row = bin.plane + y * bin.plane_size[0];
      for (int64_t x = begin[0]; x < end[0]; ++x) result = combine(result, row[x]);
    }
    return result;
  }

  const Bin<T>& bin;
  int64_t begin[2] = {}, end[2] = {};
};

template <typename T>
struct LargestPixel {
  static constexpr bool kChannelForEachCell = false;

  struct Larger {  // as in Paddle, a NaN is passed over
    SCULL_DEVICE T operator()(T best, T x) const { return x > best ? x : best; }
  };

  SCULL_DEVICE T operator()(const Bin<T>& bin) const {
    PixelsOfBin<T> pixels{bin};
    for (int k = 0; k < 2; ++k) {
      const T first = std::round(bin.roi[k] * scale);
      const T last = std::round(bin.roi[k + 2] * scale);
      const float size = static_cast<float>(std::max<T>(last - first + 1, 1)) / bin.count[k];
      pixels.SetEdges(k, first + std::floor(bin.index[k] * size),
                      first + std::ceil((bin.index[k] + 1) * size));
    }
    return pixels.count() == 0 ? 0 : pixels.Fold(std::numeric_limits<T>::lowest(), Larger());
  }

  float scale;
};

template <typename T>
struct MeanOfPixels {
  static constexpr bool kChannelForEachCell = true;

  SCULL_DEVICE T operator()(const Bin<T>& bin) const {
    PixelsOfBin<T> pixels{bin};
    for (int k = 0; k < 2; ++k) {
      const T start = std::round(bin.roi[k]) * scale;
      const T stop = (std::round(bin.roi[k + 2]) + 1) * scale;
      const T size = std::max(stop - start, T(0.1)) / bin.count[k];
      pixels.SetEdges(k, std::floor(bin.index[k] * size + start),
                      std::ceil((bin.index[k] + 1) * size + start));
    }
    return pixels.Fold(0, math::Add<T>()) / static_cast<T>(std::max<int64_t>(pixels.count(), 1));
  }

  float scale;
};

template <typename T, typename Context>
void PositionSensitivePool(const Context& ctx, const DenseTensor& x, const DenseTensor& rois,
                           const DenseTensor* rois_num, float spatial_scale, DenseTensor* out) {
  ReduceBins<T>(ctx, x, rois, rois_num, MeanOfPixels<T>{spatial_scale}, out);
}

template <typename T, typename Context>
void RoiAlign(const Context& ctx, const DenseTensor& x, const DenseTensor& rois,
              const DenseTensor* rois_num, float spatial_scale, int sampling_ratio, bool aligned,
              DenseTensor* out) {
  ReduceBins<T>(ctx, x, rois, rois_num, MeanOfSamples<T>{spatial_scale, sampling_ratio, aligned},
                out);
}

template <typename T, typename Context>
void RoiPool(const Context& ctx, const DenseTensor& x, const DenseTensor& rois,
             const DenseTensor* rois_num, float spatial_scale, DenseTensor* out) {
  ReduceBins<T>(ctx, x, rois, rois_num, LargestPixel<T>{spatial_scale}, out);
}

}  // namespace

SCULL_COMMON_KERNEL(roi_align, RoiAlign, SCULL_REALS);
SCULL_COMMON_KERNEL(roi_pool, RoiPool, SCULL_REALS);
SCULL_COMMON_KERNEL(psroi_pool, PositionSensitivePool, SCULL_REALS);

}  // namespace scull
