#include "kernels/cpu/simd/grid_sample.h"

#include <algorithm>

#include "kernels/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd/grid_sample.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/vector_inl.h"

HWY_BEFORE_NAMESPACE();
namespace scull::simd::HWY_NAMESPACE {
namespace {

using IndexTag = hn::RebindToSigned<Tag>;
using Indices = hn::Vec<IndexTag>;

// The two pixels around each point along one axis. One that is outside has the weight 0.
struct Neighbours {
  Indices at[2];
  Vector weights[2];
};

HWY_INLINE Neighbours Locate(const Sampling& job, Vector coordinate, int64_t size) {
  const auto length = static_cast<float>(size);
  const float half_span = (job.align_corners ? length - 1 : length) / 2;
  Vector at = hn::Mul(hn::Add(coordinate, Splat(1)), Splat(half_span));
  SCULL_HIDE_IN_MEMORY(at);  // a fused multiply-add would round unlike Paddle
  at = hn::Sub(at, Splat(job.align_corners ? 0 : 0.5f));
  if (job.extends_border) at = Clip(at, Zeros(), Splat(length - 1));
  const auto is_near = hn::And(hn::Gt(at, Splat(-1)), hn::Lt(at, Splat(length)));
  at = hn::IfThenElse(is_near, at, Splat(-1));  // NaN too
  const Vector below = hn::Floor(at), fraction = hn::Sub(at, below);
  const Indices low = hn::ConvertTo(IndexTag(), below);
  const Indices last = hn::Set(IndexTag(), static_cast<int32_t>(size - 1));
  return {{hn::Min(hn::Max(low, hn::Zero(IndexTag())), last),
           hn::Add(hn::Min(low, hn::Sub(last, hn::Set(IndexTag(), 1))), hn::Set(IndexTag(), 1))},
          {hn::IfThenZeroElse(hn::Lt(below, Zeros()), hn::Sub(Splat(1), fraction)),
           hn::IfThenElseZero(hn::Lt(below, Splat(length - 1)), fraction)}};
}

void SampleImpl(const Sampling& job) {
  HWY_ALIGN float points[2 * kMostPoints], weights[4][kMostPoints];
  HWY_ALIGN int32_t pixels[4][kMostPoints];
  std::fill(std::copy_n(job.points, 2 * job.count, points), points + 2 * RoundUp(job.count, kLanes),
            0.0f);
  for (int64_t i = 0; i < job.count; i += kLanes) {
    Vector x = Zeros(), y = Zeros();
    hn::LoadInterleaved2(Tag(), points + 2 * i, x, y);
    const Neighbours across = Locate(job, x, job.width), down = Locate(job, y, job.height);
    SCULL_UNROLL for (int corner = 0; corner < 4; ++corner) {
      const Indices row =
          hn::Mul(down.at[corner % 2], hn::Set(IndexTag(), static_cast<int32_t>(job.width)));
      hn::Store(hn::Add(row, across.at[corner / 2]), IndexTag(), pixels[corner] + i);
      Write(hn::Mul(down.weights[corner % 2], across.weights[corner / 2]), weights[corner] + i);
    }
  }
  for (int64_t c = 0; c < job.channels; ++c) {
    const float* plane = job.image + c * job.height * job.width;
    for (int64_t i = 0; i < job.count; i += kLanes) {
      Vector sum = Zeros();
      SCULL_UNROLL for (int corner = 0; corner < 4; ++corner) {
        const Vector weight = Read(weights[corner] + i);
        const Vector value =
            hn::GatherIndex(Tag(), plane, hn::Load(IndexTag(), pixels[corner] + i));
        sum = hn::MulAdd(weight, hn::IfThenElseZero(hn::Gt(weight, Zeros()), value), sum);
      }
      WriteUpTo(sum, job.out + c * job.out_stride + i, job.count - i);
    }
  }
}

}  // namespace
}  // namespace scull::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scull::simd {

HWY_EXPORT(SampleImpl);

void Sample(const Sampling& sampling) { HWY_DYNAMIC_DISPATCH(SampleImpl)(sampling); }

}  // namespace scull::simd
#endif
