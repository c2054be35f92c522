#include <algorithm>

#include "kernels/common/place.h"

namespace scull {
namespace {

// Computes `run` neighbours in a row of the output.
template <typename T>
struct CorrelateRun {
  SCULL_DEVICE void operator()(int64_t task) const {
    const int64_t i = task * run, height = in[2], width = in[3];
    const int64_t plane = i / (out[2] * out[3]), side = 2 * steps + 1;
    const int64_t dy = (plane % out[1] / side - steps) * step;
    const int64_t dx = (plane % side - steps) * step;
    const int64_t y = origin + i / out[3] % out[2] * stride, x = origin + i % out[3] * stride;
    const int64_t top = std::max(y - radius, std::max<int64_t>(0, -dy));
    const int64_t bottom = std::min(y + radius + 1, std::min(height, height - dy));
    const int64_t left = std::max<int64_t>(0, -dx), right = std::min(width, width - dx);

    T* sums = output + i;
    for (int64_t k = 0; k < run; ++k) sums[k] = 0;
    const int64_t last_start = std::min(x + radius, right - 1);
    for (int64_t u = std::max(x - radius, left - (run - 1) * stride); u <= last_start; ++u) {
      // The neighbours whose pixel, and its displaced partner, are both inside the image.
      const int64_t begin = u < left ? (left - u + stride - 1) / stride : 0;
      const int64_t end = std::min(run, (right - u + stride - 1) / stride);
      for (int64_t c = 0; c < in[1]; ++c) {
        for (int64_t v = top; v < bottom; ++v) {
          const int64_t a = ((plane / out[1] * in[1] + c) * height + v) * width + u;
          const int64_t b = a + dy * width + dx;
          for (int64_t k = begin; k < end; ++k) {
            sums[k] += first[a + k * stride] * second[b + k * stride];
          }
        }
      }
    }
    for (int64_t k = 0; k < run; ++k) sums[k] /= count;
  }

  const T* first;
  const T* second;
  T* output;
  DDim in, out;
  int64_t run;
  int64_t origin, stride;  // of the patches' centres
  int64_t radius;          // of a patch
  int64_t steps, step;     // of the displacements, each way
  T count;                 // of a patch's elements
};

template <typename T, typename Context>
void Correlation(const Context& ctx, const DenseTensor& first, const DenseTensor& second,
                 int64_t pad, int64_t size, int64_t reach, int64_t stride, int64_t step,
                 DenseTensor* out) {
  const int64_t run = kIsCpu<Context> ? out->dims()[3] : 1;
  const T count = static_cast<T>(size * size) * static_cast<T>(first.dims()[1]);
  ctx.Launch(out->numel() / run,
             CorrelateRun<T>{.first = first.data<T>(),
                             .second = second.data<T>(),
                             .output = ctx.template Alloc<T>(out),
                             .in = first.dims(),
                             .out = out->dims(),
                             .run = run,
                             .origin = reach - pad,
                             .stride = stride,
                             .radius = (size - 1) / 2,
                             .steps = reach / step,
                             .step = step,
                             .count = count},
             1 + static_cast<double>(run) * count);
}

}  // namespace

SCULL_COMMON_KERNEL(correlation, Correlation, SCULL_REALS);

}  // namespace scull
