// Attention, and the masked softmax within it.

#include "ops/nn/attention.h"

#include "ops/rules.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

void MaskedSoftmaxRule(InferShapeContext& context) {
  CheckBroadcastsTo(context, "Mask", context.GetInputDim("X"));
  SameAsX(context);
}

void CausalSoftmaxRule(InferShapeContext& context) {
  SCULL_ENFORCE_GE(context.InputTensor("X").rank(), 2, "rank of X");
  SameAsX(context);
}

void AttentionRule(InferShapeContext& context) {
  const DataType dtype = context.InputTensor("q").dtype();
  SCULL_ENFORCE(IsFloatingPoint(dtype), "q cannot be of dtype ", dtype);
  const DDim& q = context.GetInputDim("q");
  const DDim& k = context.GetInputDim("k");
  const DDim& v = context.GetInputDim("v");
  CheckFlashAttention(context, q, k, v, "attn_mask");
  if (context.HasInput("attn_mask")) {
    const DataType mask = context.InputTensor("attn_mask").dtype();
    SCULL_ENFORCE(IsFloatingPoint(mask), "attn_mask is added to the scores, so cannot be ", mask);
  }
  context.SetOutputDim("out", {q[0], q[1], q[2], v[3]}, dtype);
}

void UpgradeAttention(OpDesc& op) {
  // FlashAttention lines the last query up with the last key. memory_efficient_attention, which PIR
  // leaves known only by an attribute, does not.
  if (op.type == "memory_efficient_attention" || op.attrs.contains("dropout_p")) {
    op.attrs["takes_earlier_keys"] = false;
  }
  op.inputs.erase("fixed_seed_offset");
  MoveSlot(op.inputs, "query", "q");
  MoveSlot(op.inputs, "key", "k");
  MoveSlot(op.inputs, "value", "v");
  MoveSlot(op.inputs, "bias", "attn_mask");
  MoveSlot(op.outputs, "output", "out");
}

}  // namespace

void CheckFlashAttention(const ExecutionContext& context, const DDim& q, const DDim& k,
                         const DDim& v, const char* mask_slot) {
  SCULL_ENFORCE(q.size() == 4 && k.size() == 4 && v.size() == 4, "q, k and v need rank 4");
  SCULL_ENFORCE(k[0] == q[0] && k[3] == q[3], "q and k differ in their first or last size");
  SCULL_ENFORCE(v.Slice(0, 3) == k.Slice(0, 3), "k and v differ before their last axis");
  SCULL_ENFORCE_GT(k[1], 0, "number of keys");
  SCULL_ENFORCE(k[2] > 0 && q[2] % k[2] == 0, q[2], " heads of q cannot share ", k[2], " of k");
  if (context.Attr<bool>("causal") && context.Attr<bool>("takes_earlier_keys")) {
    SCULL_ENFORCE_GE(k[1], q[1], "number of keys, being causal");
  } else if (context.Attr<bool>("causal")) {
    SCULL_ENFORCE_EQ(k[1], q[1], "number of keys, being causal");
  }
  if (context.HasInput(mask_slot)) CheckBroadcastsTo(context, mask_slot, {q[0], q[2], q[1], k[1]});
}

// clang-format off
SCULL_PURE_OP(fused_softmax_mask, "softmax(X + Mask) along the last axis.")
    .Input("X")
    .Input("Mask")
    .Output("Out").RankOf("X")
    .Shape(MaskedSoftmaxRule)
    .Pir();

SCULL_PURE_OP(fused_softmax_mask_upper_triangle, "softmax of each row, up to the diagonal.")
    .Input("X")
    .Output("Out").RankOf("X")
    .Shape(CausalSoftmaxRule)
    .Pir();

SCULL_PURE_OP(flash_attn, "softmax(scale * q k' + attn_mask) v, on [batch, length, heads, size].")
    .Input("q")
    .Input("k")
    .Input("v")
    .Input("attn_mask").Optional()
    .Attr<bool>("causal", false)
    .Attr<float>("scale", -1)  // negative for 1 / sqrt(size)
    .Attr<bool>("takes_earlier_keys", true).ForRule()
    .Output("out").OfRank(4)
    .ForTraining("softmax")
    .ForTraining("softmax_lse")
    .ForTraining("seed_offset")
    .Shape(AttentionRule)
    .Also("memory_efficient_attention").Upgrade(UpgradeAttention)
    .Pir({.operands = "q, k, v, _, attn_mask"})
    .Pir({.name = "memory_efficient_attention",  // packed sequences are refused by these names
          .operands = "q, k, v, attn_mask, cu_seqlens_q, cu_seqlens_k, diagonal, seqlen_k, _, _"});
// clang-format on

}  // namespace scull
