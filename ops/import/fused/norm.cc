// Layer and RMS norms, with the sums that come before them.

#include "ops/import/fused/expansion.h"

namespace scull {
namespace {

// Paddle's kernels look at the bias only if there is a residual.
Operand SumBeforeNorm(Expansion& e, float residual_factor) {
  SCULL_ENFORCE(e.Attr<float>("quant_scale") <= 0, "quantised results are not implemented");
  if (!e.Has("residual")) return e.In("x");
  const Operand biased = e.Add(e.In("x"), e.In("bias"));
  return e.Add(biased, e.Scale(e.In("residual"), residual_factor));
}

Operand MeanOfRows(Expansion& e, const Operand& rows) {
  return e.Unary("reduce_mean", rows, "dim", IntList{-1});
}

void ExpandResidualLayerNorm(Expansion& e) {
  const int axis = e.Attr<int>("begin_norm_axis");
  const Operand sum = SumBeforeNorm(e, e.Attr<float>("residual_alpha"));
  const bool only_sums = e.Has("residual") && !e.Has("norm_weight") && !e.Has("norm_bias");
  e.Out("out", only_sums ? sum
                         : e.LayerNorm(sum, e.In("norm_weight"), e.In("norm_bias"),
                                       e.Attr<float>("epsilon"), axis));
  if (e.IsRead("residual_out")) {  // with no residual, Paddle gives it one more axis, of size 0
    e.Out("residual_out", e.Has("residual")
                              ? sum
                              : e.Slice(e.Unary("unsqueeze2", sum, "axes", IntList{-1}), -1, 0, 0));
  }
  if (!e.IsRead("mean") && !e.IsRead("variance")) return;
  const Operand rows = e.Unary("flatten2", sum, "axis", axis);
  const Operand mean = MeanOfRows(e, rows);
  const Operand centred = e.Binary("elementwise_sub", rows, e.Reshape(mean, {0, 1}));
  if (e.IsRead("mean")) e.StoreAsIs(e.op().Output("mean"), mean);
  if (!e.IsRead("variance")) return;
  // For all its name, Paddle stores the inverse of the deviation there.
  const Operand variance = MeanOfRows(e, e.Unary("square", centred));
  const Operand padded = e.Unary("scale", variance, "bias", e.Attr<float>("epsilon"));
  e.StoreAsIs(e.op().Output("variance"), e.Unary("rsqrt", padded));
}

void ExpandResidualRmsNorm(Expansion& e) {
  const float epsilon = e.Attr<float>("epsilon");
  const Operand sum = SumBeforeNorm(e, 1);
  const Operand rows = e.Flatten(sum, e.Attr<int>("begin_norm_axis"), -1);
  const Operand normed = e.RmsNorm(rows, e.In("norm_weight"), e.In("norm_bias"), epsilon);
  e.Out("out", e.Apply("reshape2", {{"X", normed}, {"Shape", e.Apply("shape", {{"Input", sum}})}}));
  if (e.IsRead("residual_out")) e.Out("residual_out", sum);
  if (!e.IsRead("inv_var")) return;
  const Operand power = e.Unary("scale", MeanOfRows(e, e.Unary("square", rows)), "bias", epsilon);
  e.StoreAsIs(e.op().Output("inv_var"), e.Unary("rsqrt", power));
}

void ExpandDropoutLayerNorm(Expansion& e) {
  const Operand kept =
      e.Dropout(e.Add(e.In("X"), e.In("Bias")), "dropout_rate", "dropout_implementation");
  const Operand sum = e.Add(kept, e.In("Residual"));
  e.Out("Y", e.LayerNorm(sum, e.In("LnScale"), e.In("LnBias"), e.Attr<float>("ln_epsilon")));
}

void ExpandSkipLayerNorm(Expansion& e) {
  const Operand sum = e.Add(e.In("X"), e.In("Y"));
  e.Out("Out", e.LayerNorm(sum, e.In("Scale"), e.In("Bias"), e.Attr<float>("epsilon"),
                           e.Attr<int>("begin_norm_axis")));
}

void ExpandFcLayerNorm(Expansion& e) {
  const Operand product =
      e.Apply("fc", {{"Input", e.In("X")}, {"W", e.In("W")}, {"Bias", e.In("Bias0")}},
              {{"in_num_col_dims", e.Attr<int>("x_num_col_dims")},
               {"activation_type", e.Attr<std::string>("activation_type")}});
  e.Out("Out", e.LayerNorm(e.Add(product, e.In("Y")), e.In("Scale"), e.In("Bias1"),
                           e.Attr<float>("epsilon"), e.Attr<int>("begin_norm_axis")));
}

void ExpandEmbeddingLayerNorm(Expansion& e) {
  Operand sum;
  for (size_t i = 0; i < e.op().Inputs("Ids").size(); ++i) {
    const Operand ids = e.Reshape(e.In("Ids", i), {0, 0});  // it may have a third axis of size 1
    sum = e.Add(sum, e.Apply("lookup_table_v2", {{"W", e.In("Embs", i)}, {"Ids", ids}}));
  }
  e.Out("Out", e.LayerNorm(sum, e.In("Scale"), e.In("Bias"), e.Attr<float>("epsilon")));
}

// clang-format off
void ResidualNorm(OpBuilder& op) {
  op.Input("x")
      .Input("bias").Optional()
      .Input("residual").Optional()
      .Input("norm_weight").Optional()
      .Input("norm_bias").Optional()
      .Attr<float>("epsilon")
      .Attr<int>("begin_norm_axis")
      .Attr<float>("quant_scale", -1)
      .Output("out")
      .Output("residual_out").Optional();
}

}  // namespace

SCULL_LOWERED_OP(fused_bias_residual_layernorm, ExpandResidualLayerNorm,
                 "layer_norm(x + bias + residual_alpha * residual), and that sum.")
    .With(ResidualNorm)
    .Attr<float>("residual_alpha", 1)
    .Output("mean").Optional().OfType(DataType::kFloat32)
    .Output("variance").Optional().OfType(DataType::kFloat32)
    .Pir();

SCULL_LOWERED_OP(fused_rms_norm_quant, ExpandResidualRmsNorm,
                 "rms_norm(x + bias + residual), and that sum.")
    .With(ResidualNorm)
    .Output("inv_var").Optional().OfType(DataType::kFloat32)
    .Pir();

SCULL_LOWERED_OP(fused_bias_dropout_residual_layer_norm, ExpandDropoutLayerNorm,
                 "layer_norm(dropout(X + Bias) + Residual), as at inference.")
    .Input("X")
    .Input("Residual")
    .Input("Bias").Optional()
    .Input("LnScale").Optional()
    .Input("LnBias").Optional()
    .Attr<float>("dropout_rate", 0.5F)
    .Attr<std::string>("dropout_implementation", "downgrade_in_infer")
    .Attr<float>("ln_epsilon", 1e-5F)
    .Output("Y")
    .Pir();

SCULL_LOWERED_OP(skip_layernorm, ExpandSkipLayerNorm, "layer_norm(X + Y).")
    .Input("X")
    .Input("Y")
    .Input("Scale")
    .Input("Bias")
    .Attr<float>("epsilon")
    .Attr<int>("begin_norm_axis")
    .Output("Out")
    .Pir();

SCULL_LOWERED_OP(fused_fc_elementwise_layernorm, ExpandFcLayerNorm, "layer_norm(fc(X) + Y).")
    .Input("X")
    .Input("W")
    .Input("Y")
    .Input("Bias0").Optional()
    .Input("Scale").Optional()
    .Input("Bias1").Optional()
    .Attr<int>("x_num_col_dims", 1)
    .Attr<std::string>("activation_type", "").OneOf({"", "relu"})
    .Attr<float>("epsilon", 1e-5F)
    .Attr<int>("begin_norm_axis", 1)
    .Output("Out")
    .Pir();

SCULL_LOWERED_OP(fused_embedding_eltwise_layernorm, ExpandEmbeddingLayerNorm,
                 "layer_norm of the sum of the rows that each of Ids names in its table.")
    .Input("Ids").List()
    .Input("Embs").List()
    .Input("Bias")
    .Input("Scale")
    .Attr<float>("epsilon", 1e-5F)
    .Output("Out")
    .KernelTypeFrom("Embs")
    .Pir();
// clang-format on

}  // namespace scull
