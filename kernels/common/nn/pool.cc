#include "ops/nn/pool.h"

#include <cmath>
#include <functional>
#include <limits>

#include "kernels/common/image_runs.h"
#include "kernels/common/teams.h"

namespace scull {
namespace {

template <typename T>
struct PoolRun {
  SCULL_DEVICE void operator()(const ImageRun& run) const {
    const PoolSpan zs = pool.Span(kDepth, run.z);
    const PoolSpan ys = pool.Span(kHeight, run.y);
    const T* plane = input + pool.in.Offset(run.n, run.channel);
    const int64_t step = pool.in.pixel_stride();
    for (int64_t i = run.begin; i < run.end; ++i) {
      const PoolSpan xs = pool.Span(kWidth, i);
      T largest = std::numeric_limits<float>::lowest();
      int64_t where = -1;
      double sum = 0;  // a global mean may add a million values
      for (int64_t z = zs.begin; z < zs.end; ++z) {
        for (int64_t y = ys.begin; y < ys.end; ++y) {
          const int64_t row = (z * pool.in.size[kHeight] + y) * pool.in.size[kWidth];
          for (int64_t pixel = row + xs.begin; pixel < row + xs.end; ++pixel) {
            const T value = plane[pixel * step];
            if (!pool.is_max) {
              sum += pool.norm == 0 ? value : std::pow(value, static_cast<T>(pool.norm));
            } else if (value > largest) {
              largest = value;
              where = pixel;
            }
          }
        }
      }
      const int64_t at = pool.out.Offset(run.n, run.channel, run.z, run.y, i);
      const double divisor = static_cast<double>(zs.divisor * ys.divisor) * xs.divisor;
      const double total = pool.norm == 0 ? sum / divisor : std::pow(sum, 1.0 / pool.norm);
      output[at] = pool.is_max ? largest : static_cast<T>(total);
      if (mask) mask[at] = static_cast<int32_t>(where);
    }
  }

  PoolSpec pool;
  const T* input;
  T* output;
  int32_t* mask;
};

// A global mean has too few outputs to keep a GPU busy with a thread for each.
template <typename T>
struct MeanOfPlane {
  template <typename Team>
  SCULL_DEVICE void operator()(int64_t i, const Team& team) const {
    const T* plane = input + image.Offset(i / image.channels, i % image.channels);
    double sum = 0;
    for (int64_t pixel = team.rank; pixel < image.pixels(); pixel += team.size) {
      sum += plane[pixel * image.pixel_stride()];
    }
    sum = team.Reduce(sum, std::plus<double>());
    if (team.rank == 0) output[i] = static_cast<T>(sum / static_cast<double>(image.pixels()));
  }

  Image image;
  const T* input;
  T* output;
};

template <typename T, typename Context>
void PoolWithIndex(const Context& ctx, const DenseTensor& x, const PoolSpec& pool, DenseTensor* out,
                   DenseTensor* mask) {
  const double cost = 5 + static_cast<double>(x.numel()) / static_cast<double>(out->numel());
  LaunchRuns(ctx, pool.out, cost,
             PoolRun<T>{pool, x.data<T>(), ctx.template Alloc<T>(out),
                        mask ? ctx.template Alloc<int32_t>(mask) : nullptr});
}

template <typename T, typename Context>
void Pool(const Context& ctx, const DenseTensor& x, const PoolSpec& pool, DenseTensor* out) {
  if constexpr (!kIsCpu<Context>) {
    if (pool.IsGlobalMean()) {
      return LaunchTeams(ctx, out->numel(), pool.in.pixels(),
                         MeanOfPlane<T>{pool.in, x.data<T>(), ctx.template Alloc<T>(out)}, 1);
    }
  }
  PoolWithIndex<T>(ctx, x, pool, out, nullptr);
}

template <typename T, typename Context>
void Unpool(const Context& ctx, const DenseTensor& x, const DenseTensor& indices,
            DenseTensor* out) {
  const T* input = x.data<T>();
  const int32_t* pixels = indices.data<int32_t>();
  T* output = ctx.template Alloc<T>(out);
  const int64_t in_size = x.dims().Product(2, x.rank());
  const int64_t out_size = out->dims().Product(2, x.rank());
  const IndexGuard guard = ctx.Guard("index of unpool");
  const auto fill_plane = [=] SCULL_DEVICE(int64_t plane) {
    T* target = output + plane * out_size;
    for (int64_t i = 0; i < out_size; ++i) target[i] = 0;
    for (int64_t i = plane * in_size; i < (plane + 1) * in_size; ++i) {
      if (guard.Within(pixels[i], out_size)) target[pixels[i]] = input[i];
    }
  };
  ctx.Launch(x.dims().Product(0, 2), fill_plane, static_cast<double>(out_size));
}

}  // namespace

SCULL_COMMON_KERNEL(unpool, Unpool, SCULL_REALS);
SCULL_COMMON_KERNEL(unpool3d, Unpool, SCULL_REALS);
SCULL_COMMON_KERNEL(lp_pool2d, Pool, SCULL_REALS);
SCULL_COMMON_KERNEL(pool2d, Pool, SCULL_REALS);
SCULL_COMMON_KERNEL(pool3d, Pool, SCULL_REALS);
SCULL_COMMON_KERNEL(max_pool2d_with_index, PoolWithIndex, SCULL_REALS);
SCULL_COMMON_KERNEL(max_pool3d_with_index, PoolWithIndex, SCULL_REALS);

}  // namespace scull
