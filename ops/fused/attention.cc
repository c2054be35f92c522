#include "ops/fused/attention.h"

#include <algorithm>
#include <cmath>

#include "framework/registry/op_traits.h"
#include "ops/nn/attention.h"
#include "ops/rules.h"
#include "ops/tensor_rules.h"

namespace scull::fused {
namespace {

Walk HeadsOf(const ExecutionContext& context, const char* slot, const std::string& prefix) {
  Walk whole(context.GetInputDim(slot));
  const Ints cut = context.Attr<Ints>(prefix + "_cut");
  DDim order(context.Attr<Ints>(prefix + "_order"));
  const int kept = order.size();
  if (!cut.empty()) {
    const int64_t axis = cut[0], index = cut[1], parts = cut[2];
    const int64_t size = whole.dims.at(axis), width = parts > 0 ? size / parts : 1;
    SCULL_ENFORCE(parts > 0 ? size % parts == 0 : index < size, "axis ", axis, " of ", slot,
                  " has no part ", index);
    whole.dims[axis] = width;
    whole.first = index * width * whole.strides[axis];
    if (std::ranges::count(order, axis) == 0) {
      SCULL_ENFORCE_EQ(width, 1, "size of a dropped axis");
      order.push_back(axis);
    }
  }
  SCULL_ENFORCE(kept >= 2 && order.size() == whole.dims.size(), slot, " has the wrong rank");
  Walk heads;
  heads.first = whole.first;
  for (const int64_t axis : order.Slice(0, kept)) {
    heads.dims.push_back(whole.dims.at(axis));
    heads.strides.push_back(whole.strides.at(axis));
  }
  return heads;
}

DDim WithMatrices(DDim batch, int64_t rows, int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

DDim BatchOf(const DDim& dims) { return dims.Slice(0, dims.size() - 2); }

void RepeatHeads(Walk& heads, int64_t repeats) {
  if (repeats == 1) return;
  int64_t& count = heads.dims[heads.dims.Axis(-3)];
  count = MultiplySizes(count, repeats);
}

// Axes that it lacks or that broadcast get the stride 0.
AttentionSpec::Operand OperandOf(const Walk& walk, const DDim& dims, int64_t repeats = 1) {
  AttentionSpec::Operand operand{walk.first, DDim::Filled(dims.size(), 0), repeats};
  for (int from = walk.dims.size() - 1, to = dims.size() - 1; from >= 0; --from, --to) {
    if (walk.dims[from] == dims[to]) operand.strides[to] = walk.strides[from];
  }
  if (operand.strides.at(-3) == 0) operand.repeats = std::max<int64_t>(dims.at(-3), 1);
  return operand;
}

void FusedAttentionShape(InferShapeContext& context) {
  context.SetOutputDim("Out", AttentionSpec(context).result);
}

double AttentionFlops(const ExecutionContext& context) {
  const AttentionSpec spec(context);
  return 2.0 * spec.batch.Product() * spec.queries * spec.keys * (spec.size + spec.value_size);
}

int AttentionRank(const TypeContext& context) {
  if (const int rank = context.LengthOf("order"); rank > 0) return rank;
  int rank = std::max(
      {context.LengthOf("q_order"), context.LengthOf("k_order"), context.LengthOf("v_order")});
  for (size_t i = 0; i < context.op().Inputs("Masks").size(); ++i) {
    rank = HigherRank(rank, context.Input("Masks", i).rank);
  }
  return rank;
}

// Only for times of which at most one is not 1, so that the rank grows by one at most.
Walk TiledWalk(DDim dims, const DDim& times) {
  while (dims.size() < times.size()) dims.insert(0, 1);
  Walk walk(dims);
  for (int i = times.size() - 1, axis = dims.size() - 1; i >= 0; --i, --axis) {
    if (times[i] == 1) continue;
    walk.dims[axis] = MultiplySizes(dims[axis], times[i]);
    walk.space.insert(axis, times[i]);
    walk.strides.insert(axis, 0);
  }
  return walk;
}

void UnrepeatedShape(InferShapeContext& context) {
  const UnrepeatedSpec spec(context);
  context.SetOutputDim("Out", spec.result);
  context.SetOutputDim("Repeats", {1}, DataType::kInt64);
  context.SetOutputDim("FullShape", {spec.full.size()}, DataType::kInt64);
}

}  // namespace

AttentionSpec::AttentionSpec(const ExecutionContext& context)
    : scale(context.Attr<float>("scale") * context.Attr<float>("factor")),
      result_scale(context.Attr<float>("result_scale")),
      causal(context.Attr<bool>("causal")) {
  Walk q_heads = HeadsOf(context, "Q", "q"), k_heads = HeadsOf(context, "K", "k"),
       v_heads = HeadsOf(context, "V", "v");
  const InputList mask_list = context.Inputs("Masks");
  SCULL_ENFORCE_LE(mask_list.size(), kMostMasks, "number of masks");
  auto k_repeats = context.Attr<int64_t>("k_repeats");
  auto v_repeats = context.Attr<int64_t>("v_repeats");
  size = q_heads.dims.at(-1);
  if (context.Attr<bool>("is_flash")) {
    CheckFlashAttention(context, context.GetInputDim("Q"), context.GetInputDim("K"),
                        context.GetInputDim("V"), "Masks");
    k_repeats = v_repeats = q_heads.dims[1] / k_heads.dims[1];
    if (scale < 0) scale = 1 / std::sqrt(static_cast<float>(size));
  }
  RepeatHeads(k_heads, k_repeats);
  RepeatHeads(v_heads, v_repeats);

  SCULL_ENFORCE_EQ(k_heads.dims.at(-1), size, "size of a key");
  DDim scores = WithMatrices(BroadcastShape(BatchOf(q_heads.dims), BatchOf(k_heads.dims)),
                             q_heads.dims.at(-2), k_heads.dims.at(-2));
  for (const DenseTensor& mask : mask_list) scores = BroadcastShape(scores, mask.dims());
  queries = scores.at(-2);
  keys = scores.at(-1);
  value_size = v_heads.dims.at(-1);
  SCULL_ENFORCE_EQ(v_heads.dims.at(-2), keys, "number of values");
  batch = BroadcastShape(BatchOf(scores), BatchOf(v_heads.dims));

  Walk mixed(WithMatrices(batch, queries, value_size));
  result = mixed.dims;
  if (const DDim order(context.Attr<Ints>("order")); !order.empty()) {
    result = Permuted(mixed.dims, order).dims;
    const DDim strides = result.Strides();
    for (int axis = 0; axis < order.size(); ++axis) mixed.strides[order[axis]] = strides[axis];
  }
  if (batch.empty()) batch = {1};
  q = OperandOf(q_heads, WithMatrices(batch, queries, size));
  k = OperandOf(k_heads, WithMatrices(batch, keys, size), k_repeats);
  v = OperandOf(v_heads, WithMatrices(batch, keys, value_size), v_repeats);
  out = OperandOf(mixed, WithMatrices(batch, queries, value_size));
  for (size_t i = 0; i < mask_list.size(); ++i) {
    masks[i] = OperandOf(Walk(mask_list[i].dims()), WithMatrices(batch, queries, keys));
  }
}

std::string AttentionSpec::Describe() const {
  return StrCat(batch.Product(), " heads ", queries, "x", keys, "x", size);
}

UnrepeatedSpec::UnrepeatedSpec(const ExecutionContext& context) {
  const DDim& x = context.GetInputDim("X");
  const DDim sizes(context.Attr<Ints>("sizes"));
  walk = context.Attr<bool>("tiles") ? TiledWalk(x, sizes) : Expanded(x, sizes);
  result = full = Reshaped(walk.dims, DDim(context.Attr<Ints>("shape")));
  if (full.Product() == 0) return;
  const int axis = full.Axis(context.Attr<int>("axis"));
  const int64_t copies = full.Product() / x.Product();
  for (int i = 0; i < walk.space.size(); ++i) {
    if (walk.strides[i] == 0 && walk.space[i] == copies && full[axis] % copies == 0 &&
        walk.space.Product(i + 1, walk.space.size()) == full.Product(axis + 1, full.size())) {
      repeats = copies;
    }
  }
  result[axis] /= repeats;
}

// clang-format off
SCULL_PURE_OP(_attention, "softmax(scale * Q K' + Masks) V, on views of Q, K and V.")
    .Input("Q")
    .Input("K")
    .Input("V")
    .Input("Masks").List().Optional()
    .Attr<IntList>("q_order").Attr<IntList>("q_cut", {})
    .Attr<IntList>("k_order").Attr<IntList>("k_cut", {})
    .Attr<IntList>("v_order").Attr<IntList>("v_cut", {})
    .Attr<int>("k_repeats", 1).OrInput("k_repeats_tensor")
    .Attr<int>("v_repeats", 1).OrInput("v_repeats_tensor")
    .Attr<IntList>("order", {})
    .Attr<float>("scale", 1)
    .Attr<float>("factor", 1).OrInput("Factor")
    .Attr<float>("result_scale", 1)
    .Attr<bool>("is_flash", false)
    .Attr<bool>("causal", false)
    .Attr<bool>("takes_earlier_keys", true)
    .Output("Out").OfRank(AttentionRank)
    .Inexact()
    .Shape(FusedAttentionShape)
    .Flops(AttentionFlops);

SCULL_PURE_OP(_unrepeated, "A tensor whose heads are repeated, without the repeats.")
    .Input("X")
    .Attr<IntList>("sizes", {}).OrInput("Sizes").OrInput("SizeList")
    .Attr<bool>("tiles")
    .Attr<IntList>("shape", {}).OrInput("ShapeTensor").OrInput("Shape")
    .Attr<int>("axis")
    .Output("Out").RankOf("shape")
    .Output("Repeats").OfType(DataType::kInt64).OfRank(1)
    .Output("FullShape").OfType(DataType::kInt64).OfRank(1)
    .With([](OpBuilder& op) { op.traits().may_return_view = true; })
    .Shape(UnrepeatedShape);
// clang-format on

}  // namespace scull::fused
