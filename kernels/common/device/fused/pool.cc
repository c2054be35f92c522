#include "ops/nn/pool.h"

#include <limits>

#include "kernels/common/device/floats.h"

namespace scull {
namespace {

struct FusedPoolSpec : PoolSpec {
  explicit FusedPoolSpec(const ExecutionContext& context)
      : PoolSpec(context, Image(context.GetInputDim("X"), true)) {}
};

struct PoolWindow {
  template <int N>
  SCULL_DEVICE void Run(int64_t i) const {
    const PixelChannel at(i, pool.out.size[kHeight], pool.out.size[kWidth], pool.out.channels);
    const PoolSpan ys = pool.Span(kHeight, at.y), xs = pool.Span(kWidth, at.x);
    Lanes<N> result;
    for (float& lane : result) lane = pool.is_max ? std::numeric_limits<float>::lowest() : 0;
    for (int64_t y = ys.begin; y < ys.end; ++y) {
      int64_t next = pool.in.Offset(at.n, at.channel, 0, y, xs.begin);
      for (int64_t x = xs.begin; x < xs.end; ++x, next += pool.in.channels) {
        const Lanes<N> values = input.Load<N>(next);
        for (int k = 0; k < N; ++k) {
          result[k] = pool.is_max ? std::max(result[k], values[k]) : result[k] + values[k];
        }
      }
    }
    if (!pool.is_max) {
      for (float& lane : result) lane /= static_cast<float>(ys.divisor * xs.divisor);
    }
    output.Store<N>(i, result);
  }

  PoolSpec pool;
  Floats input;
  FloatOutput output;
};

// A global mean has too few outputs to keep a GPU busy, so it is taken in rounds. In each, a thread
// adds every `parts`-th of the `pixels` of an image.
struct AddPixels {
  template <int N>
  SCULL_DEVICE void Run(int64_t i) const {
    const PixelChannel at(i, 1, parts, channels);
    Lanes<N> sums{};
    for (int64_t pixel = at.x; pixel < pixels; pixel += parts) {
      const Lanes<N> values = input.Load<N>((at.n * pixels + pixel) * channels + at.channel);
      for (int k = 0; k < N; ++k) sums[k] += values[k];
    }
    for (float& sum : sums) sum /= divisor;
    output.Store<N>(i, sums);
  }

  int64_t pixels, parts, channels;
  float divisor;
  Floats input;
  FloatOutput output;
};

void TakeGlobalMean(const PlaceContext& ctx, DenseTensor sums, const Image& image,
                    DenseTensor* out) {
  constexpr int64_t kMostEach = 32;
  for (int64_t pixels = image.pixels(), parts = 0; parts != 1; pixels = parts) {
    parts = pixels <= 2 * kMostEach ? 1 : (pixels - 1) / kMostEach + 1;
    DenseTensor fewer(DataType::kFloat32, {image.batch, parts, image.channels});
    const AddPixels add{pixels,         parts,
                        image.channels, parts == 1 ? static_cast<float>(image.pixels()) : 1,
                        Floats(sums),   FloatOutput(ctx, parts == 1 ? out : &fewer)};
    LaunchLanes(ctx, fewer.numel(), SuitsFours(image.channels, add.input), add);
    sums = std::move(fewer);
  }
}

void FusedPool(const PlaceContext& ctx, const DenseTensor& x, const FusedPoolSpec& pool,
               DenseTensor* out) {
  if (pool.IsGlobalMean()) return TakeGlobalMean(ctx, x, pool.in, out);
  const PoolWindow window{pool, Floats(x), FloatOutput(ctx, out)};
  LaunchLanes(ctx, out->numel(), SuitsFours(pool.in.channels, window.input), window);
}

}  // namespace

SCULL_FLOATS_KERNEL(_pool2d, FusedPool);

}  // namespace scull
