// The types that Paddle's passes give to an op when they fold its neighbours into it.

#include <absl/strings/ascii.h>

#include "framework/registry/op_registry.h"
#include "ops/import/fused/post_ops.h"

namespace scull {
namespace {

// The op `type` on the same inputs, with those of the attributes that it declares.
OpDesc PlainForm(Expansion& e, const std::string& type) {
  // Scales are capitalised in the older format only, and not on every op.
  for (const auto& [name, value] : e.op().attrs) {
    const std::string lower = absl::AsciiStrToLower(name);
    for (const char* scale : {"scale_x", "scale_y", "scale_in", "scale_out"}) {
      SCULL_ENFORCE(lower != scale || value.As<float>() == 1, "the int8 scale '", name,
                    "' is not implemented");
    }
  }
  const OpSchema& schema = OpRegistry::Schema(type);
  OpDesc plain{type};
  for (const SlotSpec& slot : schema.inputs) plain.inputs[slot.name] = e.AllIn(slot.name);
  for (const AttrSpec& attr : schema.attrs) {
    if (e.op().attrs.contains(attr.name)) plain.attrs[attr.name] = e.op().GetAttr(attr.name);
  }
  return plain;
}

OpDesc WithoutPrefix(Expansion& e) { return PlainForm(e, e.op().type.substr(sizeof "fused")); }

void ExpandPrefixed(Expansion& e) { e.Out("Out", WithPostOps(e, WithoutPrefix(e))); }

void ExpandFusedConv(Expansion& e) { e.Out("Output", WithPostOps(e, WithoutPrefix(e), "Output")); }

void ExpandFusedTranspose(Expansion& e) {
  e.Out("Out", WithPostOps(e, PlainForm(e, "transpose2")));
}

void ExpandFusedMatmul(Expansion& e) {
  OpDesc product = PlainForm(e, "matmul");
  product.attrs = {{"transpose_X", e.Attr<bool>("trans_x")},
                   {"transpose_Y", e.Attr<bool>("trans_y")},
                   {"alpha", e.Attr<float>("matmul_alpha")}};
  e.Out("Out", WithPostOps(e, std::move(product)));
}

// This one is from the GPU's passes.
void ExpandConvAddAct(Expansion& e) {
  SCULL_ENFORCE(e.Attr<IntList>("split_channels").empty(), "split_channels is not implemented");
  const Operand sum = e.Add(e.Apply(PlainForm(e, "conv2d"), "Output"), e.In("ResidualData"));
  const auto name = e.Attr<std::string_view>("activation");
  e.Out("Output", name == "leaky_relu"
                      ? e.Unary("leaky_relu", sum, "alpha", e.Attr<float>("fuse_alpha"))
                      : e.Activate(sum, name));
}

void ExpandTransposeConcat(Expansion& e) {
  std::vector<Operand> parts = e.AllIn("X");
  for (Operand& part : parts) {
    part = e.Transpose(part, e.Attr<IntList>("trans_axis"));
    part = e.Unary("flatten2", part, "axis", e.Attr<int>("flatten_axis"));
  }
  e.Out("Out", e.Concat(std::move(parts), e.Attr<int>("concat_axis")));
}

// The list reads from the outside in: relu(X + Y), or else X + relu(Y).
void ExpandFunctorList(Expansion& e) {
  const auto functors = e.Attr<std::vector<std::string>>("functor_list");
  SCULL_ENFORCE_EQ(functors.size(), 2, "length of functor_list");
  const bool binary_last = functors[0].starts_with("elementwise_");
  const std::string& binary = functors[binary_last ? 0 : 1];
  const std::string& unary = functors[binary_last ? 1 : 0];
  SCULL_ENFORCE(binary == "elementwise_add" || binary == "elementwise_mul", "there is no functor '",
                binary, "' of two tensors");
  const auto activate = [&](const Operand& x) {
    if (unary == "scale") return e.Scale(x, e.Attr<float>("scale"));
    return unary == "gelu" ? e.Unary("gelu", x, "approximate", true) : e.Activate(x, unary);
  };
  const Operand y = binary_last ? activate(e.In("Y")) : e.In("Y");
  const Operand both =
      e.Apply(binary.c_str(), {{"X", e.In("X")}, {"Y", y}}, {{"axis", e.Attr<int>("axis")}});
  e.Out("Out", binary_last ? both : activate(both));
}

// clang-format off
void OneDnnActivation(OpBuilder& op) {
  op.Attr<std::string>("fuse_activation", "")
      .Attr<float>("fuse_alpha", 0)
      .Attr<float>("fuse_beta", 0);
}

void ConvolutionWithResidual(OpBuilder& op) {
  op.Input("Input")
      .Input("Filter")
      .Input("Bias").Optional()
      .Input("ResidualData").Optional()
      .Attr<IntList>("strides")
      .Attr<IntList>("paddings")
      .Attr<IntList>("dilations")
      .Attr<int>("groups", 1)
      .Attr<std::string>("padding_algorithm", "EXPLICIT")
      .Output("Output");
}

void OneDnnConvolution(OpBuilder& op) {
  op.With(ConvolutionWithResidual)
      .Attr<std::string>("data_format", "NCHW")
      .Attr<bool>("fuse_residual_connection", false)
      .With(OneDnnActivation)
      .Pir();
}

void OneDnnBinary(OpBuilder& op) {
  op.Input("X")
      .Input("Y")
      .Attr<int>("axis", -1)
      .With(OneDnnActivation)
      .Attr<float>("fused_output_scale", 1)
      .Attr<IntList>("fused_unsqueeze2_axes", {})
      .Output("Out")
      .Pir();
}

void FunctorList(OpBuilder& op) {
  op.Input("X")
      .Input("Y")
      .Attr<std::vector<std::string>>("functor_list")
      .Attr<int>("axis", -1)
      .Attr<float>("scale", 0)
      .Output("Out")
      .Pir();
}

}  // namespace

SCULL_LOWERED_OP(fused_conv2d, ExpandFusedConv, "conv2d, a residual and an activation.")
    .With(OneDnnConvolution);
SCULL_LOWERED_OP(fused_conv3d, ExpandFusedConv, "conv3d, a residual and an activation.")
    .With(OneDnnConvolution);

SCULL_LOWERED_OP(fused_conv2d_add_act, ExpandConvAddAct, "conv2d, a residual and an activation.")
    .With(ConvolutionWithResidual)
    // The pass that writes NHWC reorders the filter too.
    .Attr<std::string>("data_format", "NCHW").OneOf({"NCHW", "AnyLayout"})
    .Attr<std::string>("activation", "relu")
    .Attr<float>("fuse_alpha", 0)
    .Attr<IntList>("split_channels", {})
    .Also("conv2d_fusion")
    .Pir();

SCULL_LOWERED_OP(fused_elementwise_add, ExpandPrefixed, "X + Y, an activation and a scale.")
    .With(OneDnnBinary);
SCULL_LOWERED_OP(fused_elementwise_sub, ExpandPrefixed, "X - Y, an activation and a scale.")
    .With(OneDnnBinary);
SCULL_LOWERED_OP(fused_elementwise_mul, ExpandPrefixed, "X * Y, an activation and a scale.")
    .With(OneDnnBinary);
SCULL_LOWERED_OP(fused_elementwise_div, ExpandPrefixed, "X / Y, an activation and a scale.")
    .With(OneDnnBinary);

SCULL_LOWERED_OP(fused_elemwise_activation, ExpandFunctorList,
                 "A sum or product, before or after an activation.")
    .With(FunctorList)
    .Also("fused_elemwise_add_activation")
    .Pir({.name = "fused_elemwise_add_activation"});

SCULL_LOWERED_OP(fused_softplus, ExpandPrefixed, "softplus and an activation.")
    .Input("X")
    .Attr<float>("beta", 1)
    .Attr<float>("threshold", 20)
    .With(OneDnnActivation)
    .Output("Out")
    .Pir();

SCULL_LOWERED_OP(fused_matmul, ExpandFusedMatmul,
                 "matmul, a residual, an activation and a scale, between changes of shape.")
    .Input("X")
    .Input("Y")
    .Input("ResidualData").Optional()
    .Attr<bool>("trans_x", false)
    .Attr<bool>("trans_y", false)
    .Attr<float>("matmul_alpha", 1)
    .With(OneDnnActivation)
    .Attr<float>("fused_output_scale", 1)
    .Attr<IntList>("fused_reshape_X", {})
    .Attr<IntList>("fused_transpose_X", {})
    .Attr<IntList>("fused_reshape_Y", {})
    .Attr<IntList>("fused_transpose_Y", {})
    .Attr<IntList>("fused_reshape_Out", {})
    .Attr<IntList>("fused_transpose_Out", {})
    .Output("Out")
    .Pir({.renamed = "fused_reshape_x=fused_reshape_X, fused_transpose_x=fused_transpose_X, "
                     "fused_reshape_y=fused_reshape_Y, fused_transpose_y=fused_transpose_Y, "
                     "fused_reshape_out=fused_reshape_Out, fused_transpose_out=fused_transpose_Out"});

SCULL_LOWERED_OP(fused_transpose, ExpandFusedTranspose, "transpose2, between changes of shape.")
    .Input("X")
    .Attr<IntList>("axis")
    .Attr<IntList>("fused_squeeze2_axes", {})
    .Attr<IntList>("fused_unsqueeze2_axes", {})
    .Attr<IntList>("fused_reshape2_shape", {})
    .Attr<std::string>("output_data_type", "").OneOf({"", "fp32"})
    .Only("scale", 1.0F)
    .Only("shift", 0.0F)
    .Output("Out")
    .Pir();

SCULL_LOWERED_OP(fusion_transpose_flatten_concat, ExpandTransposeConcat,
                 "The tensors of X, each transposed and flattened to a matrix, and then joined.")
    .Input("X").List()
    .Attr<IntList>("trans_axis")
    .Attr<int>("flatten_axis")
    .Attr<int>("concat_axis")
    .Output("Out")
    .Pir();
// clang-format on

}  // namespace scull
