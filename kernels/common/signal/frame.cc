#include "ops/signal/frame.h"

#include "kernels/common/complex.h"
#include "kernels/common/walk.h"

namespace scull {
namespace {

template <typename T, typename Context>
void OverlapAdd(const Context& ctx, const DenseTensor& x, const OverlapSpec& spec,
                DenseTensor* out) {
  const T* input = x.data<T>();
  T* output = ctx.template Alloc<T>(out);
  const OverlapSpec n = spec;
  const auto add_up = [=] SCULL_DEVICE(int64_t i) {
    const int64_t sample = i / n.channels % n.samples, signal = i / n.channels / n.samples;
    const int64_t first = signal * n.frames * n.frame_length + i % n.channels;
    T sum = 0;
    for (int64_t frame = sample < n.frame_length ? 0 : (sample - n.frame_length) / n.hop + 1;
         frame < n.frames && frame * n.hop <= sample; ++frame) {
      sum += input[first + frame * n.frame_stride + (sample - frame * n.hop) * n.sample_stride];
    }
    output[i] = sum;
  };
  const double overlap = static_cast<double>(spec.frame_length) / static_cast<double>(spec.hop);
  ctx.Launch(out->numel(), add_up, 10 + overlap);
}

}  // namespace

SCULL_COMMON_KERNEL(frame, Along<FrameWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(overlap_add, OverlapAdd, SCULL_NUMBERS, SCULL_COMPLEXES);

}  // namespace scull
