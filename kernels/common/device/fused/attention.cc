#include <cmath>

#include "kernels/common/device/product.h"
#include "kernels/common/nn/softmax.h"
#include "kernels/common/unrepeated.h"
#include "ops/fused/attention.h"

namespace scull {
namespace {

struct Attention {
  // Where that matrix of the batch starts.
  SCULL_DEVICE int64_t Start(const fused::AttentionSpec::Operand& operand, int64_t item) const {
    const int heads = spec.batch.size() - 1;
    int64_t start = operand.first;
    for (int axis = heads; axis >= 0; item /= spec.batch[axis--]) {
      const int64_t index = item % spec.batch[axis];
      start += (axis == heads ? index / operand.repeats : index) * operand.strides[axis];
    }
    return start;
  }
  SCULL_DEVICE int64_t RowStep(const fused::AttentionSpec::Operand& operand) const {
    return operand.strides[spec.batch.size()];
  }
  SCULL_DEVICE int64_t ColumnStep(const fused::AttentionSpec::Operand& operand) const {
    return operand.strides[spec.batch.size() + 1];
  }
  SCULL_DEVICE bool IsHidden(int64_t query, int64_t key) const {
    return spec.causal && key > query + spec.keys - spec.queries;
  }

  fused::AttentionSpec spec;
  Floats q, k, v;
  std::array<Floats, fused::kMostMasks> masks;
  FloatOutput out;
};

using AttentionOperand = fused::AttentionSpec::Operand;

// Where the i-th element of a dense batch of matrices lies in an operand.
SCULL_DEVICE int64_t Locate(const Attention& job, const AttentionOperand& operand, int64_t i,
                            int64_t rows, int64_t columns) {
  return job.Start(operand, i / columns / rows) + i / columns % rows * job.RowStep(operand) +
         i % columns * job.ColumnStep(operand);
}

DenseTensor Gathered(const PlaceContext& ctx, const Attention& job, Floats data,
                     const AttentionOperand& operand, int64_t rows, int64_t columns) {
  DenseTensor dense(DataType::kFloat32, {job.spec.batch.Product(), rows, columns});
  const FloatOutput output(ctx, &dense);
  ctx.Launch(dense.numel(), [=] SCULL_DEVICE(int64_t i) {
    output.Set(i, data[Locate(job, operand, i, rows, columns)]);
  });
  return dense;
}

// As it is written, in float32.
void Attend(const PlaceContext& ctx, const Attention& job) {
  const fused::AttentionSpec& spec = job.spec;
  const int64_t items = spec.batch.Product(), queries = spec.queries, keys = spec.keys;
  const int64_t size = spec.size, value_size = spec.value_size;
  const DenseTensor q = Gathered(ctx, job, job.q, spec.q, queries, size);
  const DenseTensor k = Gathered(ctx, job, job.k, spec.k, keys, size);
  DenseTensor raw(DataType::kFloat32, {items, queries, keys}), weights = raw;
  const FloatOutput scores(ctx, &raw);
  Multiply(ctx, {items,
                 queries,
                 size,
                 keys,
                 spec.scale,
                 {Floats(q), size, queries * size},
                 {Floats(k), size, keys * size, true},
                 scores});
  ctx.Launch(raw.numel(), [=] SCULL_DEVICE(int64_t i) {
    float score = scores[i];
    for (size_t m = 0; m < fused::kMostMasks; ++m) {
      if (job.masks[m]) score += job.masks[m][Locate(job, job.spec.masks[m], i, queries, keys)];
    }
    scores.Set(i, job.IsHidden(i / keys % queries, i % keys) ? score - INFINITY : score);
  });
  SoftmaxAlong<float>(ctx, raw, -1, false, &weights);

  const DenseTensor v = Gathered(ctx, job, job.v, spec.v, keys, value_size);
  DenseTensor dense(DataType::kFloat32, {items, queries, value_size});
  const FloatOutput mixed(ctx, &dense);
  Multiply(ctx, {items,
                 queries,
                 keys,
                 value_size,
                 spec.result_scale,
                 {Floats(weights), keys, queries * keys},
                 {Floats(v), value_size, keys * value_size},
                 mixed});
  ctx.Launch(dense.numel(), [=] SCULL_DEVICE(int64_t i) {
    job.out.Set(Locate(job, job.spec.out, i, queries, value_size), mixed[i]);
  });
}

void FusedAttention(const PlaceContext& ctx, const DenseTensor& q, const DenseTensor& k,
                    const DenseTensor& v, InputList masks, const fused::AttentionSpec& spec,
                    DenseTensor* out) {
  if (spec.keys == 0) return Fill(ctx, out, 0);
  Attention job{spec, Floats(q), Floats(k), Floats(v), {}, FloatOutput(ctx, out)};
  for (size_t i = 0; i < masks.size(); ++i) job.masks[i] = Floats(masks[i]);
  Attend(ctx, job);
}

}  // namespace

SCULL_FLOATS_KERNEL(_attention, FusedAttention);
SCULL_COMMON_KERNEL(_unrepeated, Unrepeated, float, float16);

}  // namespace scull
