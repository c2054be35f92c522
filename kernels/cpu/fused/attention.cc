#include "ops/fused/attention.h"

#include <numeric>

#include "kernels/common/unrepeated.h"
#include "kernels/cpu/fused/tuned.h"
#include "kernels/cpu/simd/attention.h"

namespace scull::tuned {
namespace {

// The matrices from number `item` of the batch on.
template <typename Float>
simd::Matrices<Float> MatricesAt(Float* data, const fused::AttentionSpec::Operand& operand,
                                 const DDim& batch, int64_t item) {
  const int heads = batch.size() - 1;
  data += operand.first;
  for (int axis = heads; axis >= 0; item /= batch[axis--]) {
    data += item % batch[axis] / (axis == heads ? operand.repeats : 1) * operand.strides[axis];
  }
  return {data, operand.strides[heads + 1], operand.strides[heads + 2], operand.strides[heads]};
}

// Heads that share their keys and values make one job, unless that would leave threads idle.
template <typename T, typename Context>
void FusedAttention(const Context& ctx, const DenseTensor& q, const DenseTensor& k,
                    const DenseTensor& v, InputList masks, const fused::AttentionSpec& spec,
                    DenseTensor* out) {
  T* output = ctx.template Alloc<T>(out);
  if (spec.keys == 0) return Fill(ctx, out, 0);
  const int64_t items = spec.batch.Product();
  int64_t group = std::gcd(spec.k.repeats, spec.v.repeats);
  while (group % 2 == 0 && items / group < ctx.threads()) group /= 2;

  const auto job_at = [&](int64_t item) {
    simd::Attention job{.heads = group,
                        .queries = spec.queries,
                        .keys = spec.keys,
                        .size = spec.size,
                        .value_size = spec.value_size,
                        .scale = spec.scale,
                        .result_scale = spec.result_scale,
                        .causal = spec.causal,
                        .q = MatricesAt(q.data<T>(), spec.q, spec.batch, item),
                        .k = MatricesAt(k.data<T>(), spec.k, spec.batch, item),
                        .v = MatricesAt(v.data<T>(), spec.v, spec.batch, item),
                        .masks = {},
                        .out = MatricesAt(output, spec.out, spec.batch, item)};
    for (size_t i = 0; i < masks.size(); ++i) {
      job.masks[i] = MatricesAt(masks[i].template data<T>(), spec.masks[i], spec.batch, item);
    }
    return job;
  };
  simd::Tasks tasks = simd::SplitAttention(job_at(0));
  const int64_t each = std::exchange(tasks.count, tasks.count * (items / group));
  RunTasks(ctx, tasks, [&](int64_t begin, int64_t end, float* scratch) {
    for (int64_t job = begin / each; job * each < end; ++job) {
      simd::Attend(job_at(job * group), std::max<int64_t>(begin - job * each, 0),
                   std::min(end - job * each, each), scratch);
    }
  });
}

}  // namespace

SCULL_TUNED_KERNEL(_attention, FusedAttention);
SCULL_TUNED_KERNEL(_unrepeated, Unrepeated);

}  // namespace scull::tuned
