// Matrix products, and the biases and activations that follow them.

#include "ops/import/fused/expansion.h"

namespace scull {
namespace {

void ExpandFeedForward(Expansion& e) {
  const bool norm_first = e.Attr<bool>("pre_layer_norm");
  const Operand x = e.In("X");
  Operand y = x;
  if (norm_first)
    y = e.LayerNorm(y, e.In("Ln1Scale"), e.In("Ln1Bias"), e.Attr<float>("ln1_epsilon"));
  y = e.Linear(y, e.In("Linear1Weight"), e.In("Linear1Bias"));
  y = e.Activate(y, e.Attr<std::string_view>("act_method"));
  y = e.Dropout(y, "dropout1_rate", "dropout1_implementation");
  y = e.Linear(y, e.In("Linear2Weight"), e.In("Linear2Bias"));
  y = e.Dropout(y, "dropout2_rate", "dropout2_implementation");
  if (e.Attr<bool>("add_residual")) y = e.Add(y, x);
  if (!norm_first)
    y = e.LayerNorm(y, e.In("Ln2Scale"), e.In("Ln2Bias"), e.Attr<float>("ln2_epsilon"));
  e.Out("Out", y);
}

// cuBLAS, which computes these ops for Paddle, has only the approximate GELU.
Operand ActivateAsCublas(Expansion& e, const Operand& x, std::string_view name) {
  return name == "gelu" ? e.Unary("gelu", x, "approximate", true) : e.Activate(x, name);
}

void ExpandGemmEpilogue(Expansion& e) {
  const Operand product =
      e.Apply("matmul_v2", {{"X", e.In("X")}, {"Y", e.In("Y")}},
              {{"trans_x", e.Attr<bool>("trans_x")}, {"trans_y", e.Attr<bool>("trans_y")}});
  const Operand sum = e.Add(product, e.In("Bias"));
  e.Out("Out", ActivateAsCublas(e, sum, e.Attr<std::string_view>("activation")));
}

void ExpandBiasAct(Expansion& e) {
  SCULL_ENFORCE(e.Attr<float>("quant_scale") <= 0 && !e.Has("dequant_scales"),
                "quantised inputs and results are not implemented");
  Operand y = e.Activate(e.Add(e.In("x"), e.In("bias")), e.Attr<std::string_view>("act_method"));
  if (e.Has("shift")) y = e.Binary("elementwise_mul", e.Add(y, e.In("shift")), e.In("smooth"));
  e.Out("out", y);
}

void ExpandDropoutAdd(Expansion& e) {
  const Operand kept = e.Dropout(e.In("x"), "p", "mode");
  e.Out("out", e.Add(kept, e.In("y")));
}

void ExpandWeightOnlyLinear(Expansion& e) {
  const Operand matrix =
      e.Apply("weight_dequantize", {{"x", e.In("weight")}, {"scale", e.In("weight_scale")}},
              {{"algo", StrCat("weight_only_", e.Attr<std::string_view>("weight_dtype"))},
               {"arch", e.Attr<int>("arch")},
               {"group_size", e.Attr<int>("group_size")}},
              "out");
  e.Out("out", e.Linear(e.In("x"), matrix, e.In("bias")));
}

void ExpandRepeatedFc(Expansion& e) {
  Operand y = e.In("X");
  for (size_t i = 0; i < e.op().Inputs("W").size(); ++i) {
    y = e.Unary("relu", e.Linear(y, e.In("W", i), e.In("Bias", i)));
  }
  e.Out("Out", y);
}

void ExpandSquaredMatSub(Expansion& e) {
  const Operand x = e.In("X"), y = e.In("Y");
  const Operand squared_product = e.Unary("square", e.Binary("matmul_v2", x, y));
  const Operand of_squares = e.Binary("matmul_v2", e.Unary("square", x), e.Unary("square", y));
  const Operand difference = e.Binary("elementwise_sub", squared_product, of_squares);
  e.Out("Out", e.Scale(difference, e.Attr<float>("scalar")));
}

}  // namespace

// clang-format off
SCULL_LOWERED_OP(fused_feedforward, ExpandFeedForward,
                 "Two linear layers, their residual and a layer norm.")
    .Input("X")
    .Input("Dropout1Seed").Optional()
    .Input("Dropout2Seed").Optional()
    .Input("Linear1Weight")
    .Input("Linear1Bias").Optional()
    .Input("Linear2Weight")
    .Input("Linear2Bias").Optional()
    .Input("Ln1Scale").Optional()
    .Input("Ln1Bias").Optional()
    .Input("Ln2Scale").Optional()
    .Input("Ln2Bias").Optional()
    .Attr<bool>("pre_layer_norm", false)
    .Attr<float>("ln1_epsilon", 1e-5F)
    .Attr<float>("ln2_epsilon", 1e-5F)
    .Attr<std::string>("act_method", "gelu")
    .Attr<float>("dropout1_rate", 0.5F)
    .Attr<float>("dropout2_rate", 0.5F)
    .Attr<std::string>("dropout1_implementation", "downgrade_in_infer")
    .Attr<std::string>("dropout2_implementation", "downgrade_in_infer")
    .Attr<bool>("add_residual", true)
    .Only("ring_id", -1)
    .Output("Out")
    .Pir({.renamed = "dropout1_prob=dropout1_rate, dropout2_prob=dropout2_rate"});

SCULL_LOWERED_OP(fused_gemm_epilogue, ExpandGemmEpilogue,
                 "The matrix product of X and Y, plus Bias, through an activation.")
    .Input("X")
    .Input("Y")
    .Input("Bias")
    .Attr<bool>("trans_x", false)
    .Attr<bool>("trans_y", false)
    .Attr<std::string>("activation", "none")
    .Output("Out")
    .Pir();

SCULL_LOWERED_OP(fused_bias_act, ExpandBiasAct, "(activation(x + bias) + shift) * smooth.")
    .Input("x")
    .Input("bias").Optional()
    .Input("dequant_scales").Optional()
    .Input("shift").Optional()
    .Input("smooth").Optional()
    .Attr<std::string>("act_method", "gelu")
    .Attr<float>("quant_scale", -1)
    .Output("out")
    .Pir();

SCULL_LOWERED_OP(fused_dropout_add, ExpandDropoutAdd, "dropout(x) + y, as at inference.")
    .Input("x")
    .Input("y")
    .Input("seed_tensor").Optional()
    .Attr<float>("p")
    .Attr<std::string>("mode")
    .Output("out")
    .Pir();

SCULL_LOWERED_OP(weight_only_linear, ExpandWeightOnlyLinear,
                 "x times the matrix that weight_quantize packed, plus bias.")
    .Input("x")
    .Input("weight")
    .Input("bias").Optional()
    .Input("weight_scale")
    .Attr<std::string>("weight_dtype").OneOf({"int8", "int4"})
    .Attr<int>("arch", 80)
    .Attr<int>("group_size", -1)
    .Output("out")
    .Pir();

SCULL_LOWERED_OP(fusion_repeated_fc_relu, ExpandRepeatedFc, "Linear layers, each with a relu.")
    .Input("X")
    .Input("W").List()
    .Input("Bias").List()
    .Output("Out")
    .Pir({.results = "_, Out"});

SCULL_LOWERED_OP(fusion_squared_mat_sub, ExpandSquaredMatSub,
                 "scalar * (square(X Y) - square(X) square(Y)).")
    .Input("X")
    .Input("Y")
    .Attr<float>("scalar", 1)
    .Output("Out")
    .Pir({.results = "_, _, _, Out"});
// clang-format on

}  // namespace scull
