// A stack of transformer layers, which either reads whole sequences or decodes one step.

#include "framework/core/log.h"
#include "ops/import/fused/key_value_cache.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

// Rules a key out. A row of infinities, as an empty sequence has, would give NaN.
constexpr float kRuledOut = -1e30F;

class TransformerStack {
 public:
  explicit TransformerStack(Expansion& e) : e_(e), x_(e.In("X")), mask_(e.In("SrcMask")) {
    SCULL_ENFORCE(!e.Has("BeamOffset"), "beam_offset is not implemented");
    if (e.Has("TimeStep")) {
      PrepareStep();
    } else {
      PrepareSequences();
    }
    if (e.Attr<int>("rotary_emb_dims") > 0) PrepareRotation();
  }

  void Write() {
    const bool norm_first = e_.Attr<bool>("pre_layer_norm");
    for (size_t layer = 0; layer < e_.op().Inputs("QKVW").size(); ++layer) {
      for (const bool attends : {true, false}) {
        const std::string norm = attends ? "Ln" : "FFNLn";
        const Operand input = norm_first ? Normalised(x_, norm, layer) : x_;
        x_ = e_.Add(attends ? Attention(input, layer) : FeedForward(input, layer), x_);
        if (!norm_first) x_ = Normalised(x_, norm, layer);
      }
    }
    if (!is_token_.empty()) x_ = e_.Where(e_.Reshape(is_token_, {0, -1, 1}), x_, Zero());
    e_.Out("Out", x_);
  }

 private:
  Operand Zero() { return e_.Constant(0, DataType::kFloat32); }
  Operand ForEachSequence(const Operand& numbers) {
    return e_.Reshape(e_.Cast(numbers, DataType::kInt32), {-1, 1, 1, 1});
  }
  Operand Allowing(const Operand& allowed, const Operand& mask) {
    const Operand penalty = e_.Constant(kRuledOut, DataType::kFloat32);
    return e_.Where(allowed, mask.empty() ? Zero() : mask, penalty);
  }

  // A step sees the positions before its own through the mask, and its own whatever the mask says.
  void PrepareStep() {
    SCULL_ENFORCE(e_.Has("CacheKV"), "a time step needs caches");
    x_ = e_.Reshape(x_, {0, 1, e_.SizeOf(x_, 2)});
    const Operand step = ForEachSequence(e_.In(e_.Has("SeqLengths") ? "SeqLengths" : "TimeStep"));
    const Operand room = e_.SizeOf(e_.op().Inputs("CacheKV").front(), 3);
    e_.Require(e_.Binary("logical_and", e_.Binary("less_equal", e_.AsTensor(0), step),
                         e_.Binary("less_than", step, room)),
               "the time step is negative, or the cache is full");
    const Operand last = e_.Reshape(e_.Unary("reduce_max", step, "reduce_all", true), {1});
    count_ = e_.Add(last, e_.AsTensor(1));
    const Operand positions = e_.Range(count_);
    const Operand is_own = e_.Binary("equal", positions, step);
    if (!mask_.empty()) {
      const IntList one_more = {0, 0, 0, 0, 0, 0, 0, 1};
      mask_ = e_.Unary("pad", e_.Slice(mask_, 3, 0, last), "paddings", one_more);
    }
    mask_ = e_.Where(is_own, Zero(), Allowing(e_.Binary("less_than", positions, step), mask_));
    written_ = e_.Reshape(is_own, {0, 1, -1, 1});
  }

  void PrepareSequences() {
    SCULL_ENFORCE(!e_.Has("SeqLengths") || !e_.Has("PreCaches"),
                  "sequence lengths together with prefix caches are not implemented");
    count_ = e_.SizeOf(x_, 1);
    const Operand queries = e_.Range(count_);
    Operand prefix;
    if (e_.Has("PreCaches")) prefix = e_.SizeOf(e_.op().Inputs("PreCaches").front(), 3);
    count_ = e_.Add(count_, prefix);
    const bool is_from_paddle3 = !e_.Attr<std::string_view>("norm_type").empty();
    if (mask_.empty() && is_from_paddle3 && e_.Has("CacheKV")) {
      const Operand own = e_.Reshape(e_.Add(queries, prefix), {-1, 1});
      mask_ = Allowing(e_.Binary("less_equal", e_.Range(count_), own), {});
    } else if (mask_.empty() && is_from_paddle3) {
      Warn(
          "fused_multi_transformer has no mask and no caches, so it attends to all positions, as "
          "Paddle's unfused layers do. Paddle 3's GPU kernel would be causal: export a mask for "
          "that");
    }
    if (!e_.Has("SeqLengths")) return;
    is_token_ = e_.Binary("less_than", queries, ForEachSequence(e_.In("SeqLengths")));
    mask_ = Allowing(is_token_, mask_);
    written_ = e_.Reshape(is_token_, {0, 1, -1, 1});
  }

  // The table is [cosines and sines, batch, 1, length, size].
  void PrepareRotation() {
    SCULL_ENFORCE(e_.Has("RotaryPosEmb"), "rotary_emb_dims needs the rotary embeddings");
    const Operand length = e_.SizeOf(x_, 1);
    Operand table = e_.In("RotaryPosEmb");
    if (!e_.Has("TimeStep")) table = e_.Slice(table, 3, 0, length);
    table = e_.Reshape(table, {2, 0, 1, length, 0});
    cosines_ = e_.Pick(table, 0);
    sines_ = e_.Pick(table, 1);
  }

  Operand Normalised(const Operand& x, const std::string& norm, size_t layer) {
    const Operand scale = e_.In(norm + "Scale", layer), bias = e_.In(norm + "Bias", layer);
    const float epsilon = e_.Attr<float>("epsilon");
    return e_.Attr<std::string_view>("norm_type") == "rmsnorm"
               ? e_.RmsNorm(x, scale, bias, epsilon)
               : e_.LayerNorm(x, scale, bias, epsilon);
  }

  Operand Attention(const Operand& x, size_t layer) {
    const bool transposed = e_.Attr<bool>("trans_qkvw");
    const Operand weight = e_.In("QKVW", layer);  // [..., size, width], or else [width, ..., size]
    const Operand size = e_.SizeOf(weight, transposed ? -2 : -1);
    const Operand matrix = transposed ? e_.Flatten(weight, 0, -2) : e_.Flatten(weight, 1, -1);
    const Operand all = e_.Linear(x, matrix, e_.In("QKVBias", layer), transposed);
    Heads heads = SplitHeads(e_, e_.Reshape(all, {0, 0, -1, size}), e_.Attr<int>("gqa_group_size"));
    if (!cosines_.empty()) {
      for (Operand* part : {&heads.queries, &heads.keys}) {
        *part = Rotate(e_, *part, cosines_, sines_, !e_.Attr<bool>("use_neox_rotary_style"),
                       e_.Attr<int>("rotary_emb_dims"));
      }
    }
    if (e_.Has("PreCaches") && !e_.Has("TimeStep")) {
      PrependPast(e_, e_.In("PreCaches", layer), heads);
    }
    if (e_.Has("CacheKV")) UpdateCache(heads, layer);
    const Operand mixed = Attend(e_, heads, UsualScale(e_, size), mask_);
    return e_.Linear(mixed, e_.In("OutLinearW", layer), e_.In("OutLinearBias", layer));
  }

  // The op works in place, so later readers of its input see the new cache too.
  void UpdateCache(Heads& heads, size_t layer) {
    KeyValueCache cache(e_, e_.In("CacheKV", layer));
    cache.Update(heads, count_, written_);
    const std::string& input = e_.op().Inputs("CacheKV")[layer];
    e_.Store(input, cache.Whole());
    const std::vector<std::string>& outputs = e_.op().Outputs("CacheKVOut");
    if (layer < outputs.size() && outputs[layer] != input) e_.StoreAsIs(outputs[layer], input);
  }

  Operand FeedForward(const Operand& x, size_t layer) {
    const Operand wide = e_.Linear(x, e_.In("FFN1Weight", layer), e_.In("FFN1Bias", layer));
    const Operand active = e_.Activate(wide, e_.Attr<std::string_view>("act_method"));
    return e_.Linear(active, e_.In("FFN2Weight", layer), e_.In("FFN2Bias", layer));
  }

  Expansion& e_;
  Operand x_;
  Operand mask_;
  Operand count_;     // of the positions that may be attended to
  Operand written_;   // which of them get new keys and values, if not all
  Operand is_token_;  // rather than padding, if there is any
  Operand cosines_, sines_;
};

void ExpandTransformer(Expansion& e) { TransformerStack(e).Write(); }

// Paddle 3 names the slots differently when it writes the older format.
void UpgradeTransformer(OpDesc& op) {
  static constexpr std::pair<const char*, const char*> kInputs[] = {
      {"x", "X"},
      {"ln_scales", "LnScale"},
      {"ln_biases", "LnBias"},
      {"qkv_weights", "QKVW"},
      {"qkv_biases", "QKVBias"},
      {"cache_kvs", "CacheKV"},
      {"pre_caches", "PreCaches"},
      {"rotary_embs", "RotaryPosEmb"},
      {"rotary_tensor", "RotaryPosEmb"},
      {"beam_offset", "BeamOffset"},
      {"time_step", "TimeStep"},
      {"seq_lengths", "SeqLengths"},
      {"src_mask", "SrcMask"},
      {"out_linear_weights", "OutLinearW"},
      {"out_linear_biases", "OutLinearBias"},
      {"ffn_ln_scales", "FFNLnScale"},
      {"ffn_ln_biases", "FFNLnBias"},
      {"ffn1_weights", "FFN1Weight"},
      {"ffn1_biases", "FFN1Bias"},
      {"ffn2_weights", "FFN2Weight"},
      {"ffn2_biases", "FFN2Bias"}};
  for (const auto& [from, to] : kInputs) MoveSlot(op.inputs, from, to);
  MoveSlot(op.outputs, "out", "Out");
  MoveSlot(op.outputs, "cache_kv_outs", "CacheKVOut");
}

}  // namespace

// clang-format off
SCULL_LOWERED_OP(fused_multi_transformer, ExpandTransformer,
                 "Transformer layers, on whole sequences or on one step after those in the caches.")
    .Input("X")
    .Input("LnScale").List()
    .Input("LnBias").List().Optional()
    .Input("QKVW").List()
    .Input("QKVBias").List().Optional()
    .Input("CacheKV").List().Optional()
    .Input("PreCaches").List().Optional()
    .Input("RotaryPosEmb").Optional()
    .Input("BeamOffset").Optional()
    .Input("TimeStep").Optional()
    .Input("SeqLengths").Optional()
    .Input("SrcMask").Optional()
    .Input("OutLinearW").List()
    .Input("OutLinearBias").List().Optional()
    .Input("FFNLnScale").List()
    .Input("FFNLnBias").List().Optional()
    .Input("FFN1Weight").List()
    .Input("FFN1Bias").List().Optional()
    .Input("FFN2Weight").List()
    .Input("FFN2Bias").List().Optional()
    .Attr<bool>("pre_layer_norm", true)
    .Attr<float>("epsilon", 1e-5F)
    .Attr<std::string>("norm_type", "").OneOf({"", "layernorm", "rmsnorm"})  // Paddle 2 has none
    .Attr<std::string>("act_method", "gelu")
    .Attr<bool>("trans_qkvw", true)
    .Attr<int>("gqa_group_size", -1)
    .Attr<int>("rotary_emb_dims", 0)
    .Attr<bool>("use_neox_rotary_style", true)
    .Only("residual_alpha", 1.0F)
    .Only("ring_id", -1)
    .Output("CacheKVOut").List().Optional()
    .Output("Out")
    .Upgrade(UpgradeTransformer)
    .Pir();
// clang-format on

}  // namespace scull
