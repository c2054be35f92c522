// One layer of self-attention, as Paddle's fused layer and its passes write it.

#include "ops/import/fused/heads.h"

namespace scull {
namespace {

Heads ProjectHeads(Expansion& e, const Operand& x) {
  const Operand weight = e.In("QKVW"), bias = e.In("QKVBias");
  if (!e.Attr<bool>("transpose_qkv_wb")) {  // [3, heads, size, width]
    const Operand all = e.Linear(x, e.Flatten(weight, 0, 2), bias, true);
    return SplitHeads(e, e.Reshape(all, {0, 0, -1, e.SizeOf(weight, 2)}));
  }
  const int count = e.Attr<int>("num_heads");
  SCULL_ENFORCE(count > 0 && count <= INT32_MAX / 3, "num_heads cannot be ", count);
  return SplitHeads(e, e.Reshape(e.Linear(x, weight, bias), {0, 0, 3 * count, -1}));
}

void ExpandAttention(Expansion& e) {
  const bool norm_first = e.Attr<bool>("pre_layer_norm");
  const Operand x = e.In("X");
  Heads heads = ProjectHeads(
      e,
      norm_first ? e.LayerNorm(x, e.In("LnScale"), e.In("LnBias"), e.Attr<float>("epsilon")) : x);
  if (e.Has("CacheKV")) PrependPast(e, e.In("CacheKV"), heads);
  const Operand size = e.Attr<bool>("transpose_qkv_wb") ? e.SizeOf(heads.keys, 3)
                                                        : e.SizeOf(e.op().Input("QKVW"), 2);
  Operand y = Attend(e, heads, UsualScale(e, size), e.In("SrcMask"));
  y = e.Dropout(y, "attn_dropout_rate", "attn_dropout_implementation");
  y = e.Linear(y, e.In("OutLinearW"), e.In("OutLinearBias"));
  y = e.Dropout(y, "dropout_rate", "dropout_implementation");
  if (e.Attr<bool>("add_residual")) y = e.Add(y, x);
  if (!norm_first)
    y = e.LayerNorm(y, e.In("Ln2Scale"), e.In("Ln2Bias"), e.Attr<float>("ln_epsilon"));
  e.Out("Y", y);
  if (e.IsRead("CacheKVOut")) {
    e.Out("CacheKVOut", e.Apply("stack", {{"X", heads.keys}, {"X", heads.values}}, {}, "Y"));
  }
}

Operand AttendWithAlpha(Expansion& e, const Operand& all, const Operand& mask) {
  const Operand alpha = e.Constant(e.Attr<float>("alpha"), DataType::kFloat32);
  return Attend(e, SplitHeads(e, all), alpha, mask);
}

void ExpandMultiheadMatmul(Expansion& e) {
  const Operand all = e.Linear(e.In("Input"), e.Flatten(e.In("W"), 1, -1), e.In("Bias"));
  const Operand heads = e.Reshape(all, {0, 0, 3, e.Attr<int>("head_number"), -1});
  e.Out("Out", AttendWithAlpha(e, e.Flatten(heads, 2, 3), e.In("BiasQK")));
}

void ExpandDotProductAttention(Expansion& e) {
  const Operand x = e.In("X");
  const Operand mixed = AttendWithAlpha(e, e.Flatten(x, 2, 3), {});
  e.Out("Out", e.Reshape(mixed, {0, 0, e.SizeOf(x, 3), -1}));
}

}  // namespace

// clang-format off
SCULL_LOWERED_OP(fused_attention, ExpandAttention, "Self-attention, its residual and a layer norm.")
    .Input("X")
    .Input("LnScale").Optional()
    .Input("LnBias").Optional()
    .Input("QKVW")
    .Input("QKVBias").Optional()
    .Input("CacheKV").Optional()
    .Input("SrcMask").Optional()
    .Input("OutLinearW")
    .Input("OutLinearBias").Optional()
    .Input("Ln2Scale").Optional()
    .Input("Ln2Bias").Optional()
    .Attr<int>("num_heads", -1)
    .Attr<bool>("transpose_qkv_wb", false)
    .Attr<bool>("pre_layer_norm", false)
    .Attr<float>("epsilon", 1e-5F)
    .Attr<float>("ln_epsilon", 1e-5F)
    .Attr<float>("attn_dropout_rate", 0.5F)
    .Attr<std::string>("attn_dropout_implementation", "upscale_in_train")
    .Attr<float>("dropout_rate", 0.5F)
    .Attr<std::string>("dropout_implementation", "downgrade_in_infer")
    .Attr<bool>("add_residual", true)
    .Only("ring_id", -1)
    .Output("Y")
    .Output("CacheKVOut").Optional()
    .Pir({.results = "_, _, _, _, _, _, _, _, _, _, _, _, _, _, _, _, _, _, CacheKVOut, Y"});

SCULL_LOWERED_OP(multihead_matmul, ExpandMultiheadMatmul,
                 "Self-attention on the queries, keys and values that W and Bias make of Input.")
    .Input("Input")
    .Input("W")
    .Input("Bias")
    .Input("BiasQK").Optional()
    .Attr<float>("alpha", 1)
    .Attr<int>("head_number", 1).GreaterThan(0)
    .Output("Out")
    .Pir();

SCULL_LOWERED_OP(self_dp_attention, ExpandDotProductAttention,
                 "Self-attention on X[batch][step][query, key or value][head].")
    .Input("X")
    .Attr<float>("alpha", 1)
    .Output("Out")
    .Pir();
// clang-format on

}  // namespace scull
