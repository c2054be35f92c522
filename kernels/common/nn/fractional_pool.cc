#include <algorithm>
#include <limits>
#include <vector>

#include "kernels/common/strided.h"
#include "ops/nn/window.h"
#include "ops/random/seed.h"

namespace scull {
namespace {

struct FractionalSpec : SeedSpec {
  explicit FractionalSpec(const ExecutionContext& context)
      : SeedSpec(context),
        kernel_size(context.Attr<Ints>("kernel_size")),
        random_u(context.Attr<float>("random_u")) {}

  float NextU() const {
    return random_u > 0 ? random_u : static_cast<float>(RandomBits(NextKey()).Unit());
  }

  DDim kernel_size;
  float random_u;
};

struct FractionalSpan {
  int64_t begin, end;
};

// The arithmetic is in single precision, because a rounding decides where an edge falls.
void AddFractionalSpans(int64_t length, int64_t count, int64_t window, float u,
                        std::vector<FractionalSpan>& spans) {
  const int64_t gaps = std::max<int64_t>(window > 0 ? count - 1 : count, 1);
  const float ratio = static_cast<float>(length - window) / static_cast<float>(gaps);
  if (window == 0 && length > 0) {
    // Keeps the first and the last window as large as the others.
    const int64_t smallest = length / count;
    const float by_first = static_cast<float>(smallest + 2) / ratio - 1;
    const float by_last = static_cast<float>(length + 1 - smallest) / ratio;
    u *= std::min(by_first, by_last - static_cast<float>(count - 1));
  }
  const auto edge = [&](int64_t i) {
    return static_cast<int64_t>((static_cast<float>(i) + u) * ratio) -
           static_cast<int64_t>(u * ratio);
  };
  for (int64_t i = 0; i < count; ++i) {
    const int64_t end = window > 0 ? edge(i) + window : edge(i + 1);
    spans.push_back({std::max<int64_t>(edge(i), 0), std::min(end, length)});
  }
}

template <typename T, typename Context>
void FractionalMaxPool(const Context& ctx, const DenseTensor& x, const FractionalSpec& spec,
                       DenseTensor* out, DenseTensor* mask) {
  const float u = spec.NextU();
  const Image from(x.dims(), false), to(out->dims(), false);
  std::vector<FractionalSpan> spans;
  for (int axis = 0; axis < 3; ++axis) {
    const int64_t window =
        axis < from.first_axis() ? 1 : spec.kernel_size[axis - from.first_axis()];
    AddFractionalSpans(from.size[axis], to.size[axis], window, u, spans);
  }
  const DenseTensor table = OnPlace(ctx, spans);
  const auto* layers = static_cast<const FractionalSpan*>(table.raw_data());
  const FractionalSpan *rows = layers + to.size[kDepth], *columns = rows + to.size[kHeight];
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  int32_t* pixels = ctx.template Alloc<int32_t>(mask);
  const auto pool = [=] SCULL_DEVICE(int64_t i) {
    const int64_t row = i / to.size[kWidth], layer = row / to.size[kHeight];
    const FractionalSpan xs = columns[i % to.size[kWidth]], ys = rows[row % to.size[kHeight]];
    const FractionalSpan zs = layers[layer % to.size[kDepth]];
    const T* plane = input + layer / to.size[kDepth] * from.pixels();
    T largest = std::numeric_limits<float>::lowest();
    int64_t where = -1;
    for (int64_t z = zs.begin; z < zs.end; ++z) {
      for (int64_t y = ys.begin; y < ys.end; ++y) {
        const int64_t start = (z * from.size[kHeight] + y) * from.size[kWidth];
        for (int64_t pixel = start + xs.begin; pixel < start + xs.end; ++pixel) {
          if (plane[pixel] > largest) largest = plane[where = pixel];
        }
      }
    }
    output[i] = largest;
    pixels[i] = static_cast<int32_t>(where);
  };
  ctx.Launch(out->numel(), pool, 30);
}

}  // namespace

SCULL_COMMON_KERNEL(fractional_max_pool2d, FractionalMaxPool, SCULL_REALS);
SCULL_COMMON_KERNEL(fractional_max_pool3d, FractionalMaxPool, SCULL_REALS);

}  // namespace scull
