// The activation functions of paddle.nn, and dropout.

#include "ops/math/elementwise.h"

namespace scull {
namespace {

void PReluRule(InferShapeContext& context) {
  SCULL_ENFORCE_EQ(context.InputTensor("Alpha").numel(), PReluAlphaShape(context).Product(),
                   "size of Alpha");
  context.SetOutputDim("Out", context.GetInputDim("X"));
}

void SwigluRule(InferShapeContext& context) {
  DDim dims = context.GetInputDim("X");
  if (context.HasInput("Y")) {
    SCULL_ENFORCE(dims == context.GetInputDim("Y"), "X and Y differ in shape");
  } else {
    SCULL_ENFORCE(dims.at(-1) % 2 == 0, "a last axis of size ", dims.at(-1), " has no halves");
    dims[dims.size() - 1] /= 2;
  }
  context.SetOutputDim("Out", dims);
}

}  // namespace

DDim PReluAlphaShape(const ExecutionContext& context) {
  const DDim& x = context.GetInputDim("X");
  const auto mode = context.Attr<std::string_view>("mode");
  DDim alpha = DDim::Filled(x.size(), 1);
  if (mode == "channel") {
    const int axis = x.Axis(context.Attr<std::string_view>("data_format").ends_with('C') ? -1 : 1);
    alpha[axis] = x[axis];
  } else if (mode == "element") {
    alpha = x;
    alpha[x.Axis(0)] = 1;
  }
  return alpha;
}

// clang-format off
SCULL_PURE_OP(relu, "max(X, 0).").With(UnarySlots).Pir();
SCULL_PURE_OP(sigmoid, "1 / (1 + exp(-X)).").With(UnarySlots).Inexact().Pir();
SCULL_PURE_OP(tanh, "The hyperbolic tangent.").With(UnarySlots).Inexact().Pir();
SCULL_PURE_OP(logsigmoid, "log(sigmoid(X)).").With(UnarySlots).Pir();
SCULL_PURE_OP(silu, "X * sigmoid(X).").With(UnarySlots).Inexact().Pir();
SCULL_PURE_OP(softsign, "X / (1 + |X|).").With(UnarySlots).Pir();
SCULL_PURE_OP(tanh_shrink, "X - tanh(X).").With(UnarySlots).Pir();

SCULL_PURE_OP(relu6, "Limits X to [0, threshold].")
    .With(UnarySlots)
    .Attr<float>("threshold", 6)
    .Pir();

SCULL_PURE_OP(brelu, "Limits X to [t_min, t_max].")
    .With(UnarySlots)
    .Attr<float>("t_min", 0)
    .Attr<float>("t_max", 24)
    .Pir({.name = "hardtanh"});

SCULL_PURE_OP(leaky_relu, "X, times alpha where it is negative.")
    .With(UnarySlots)
    .Attr<float>("alpha", 0.02F)
    .Pir({.renamed = "negative_slope=alpha"});

SCULL_PURE_OP(rrelu, "At inference, a leaky_relu whose slope is midway between lower and upper.")
    .With(UnarySlots)
    .Attr<float>("lower", 1.0F / 8)
    .Attr<float>("upper", 1.0F / 3)
    .ForTraining("Noise")
    .Pir();

SCULL_PURE_OP(prelu, "X, times Alpha where it is negative.")
    .Input("X")
    .Input("Alpha")
    .Attr<std::string>("mode", "all").OneOf({"all", "channel", "element"})
    .Attr<std::string>("data_format", "NCHW")
    .Output("Out").RankOf("X")
    .Shape(PReluRule)
    .Pir();

SCULL_PURE_OP(thresholded_relu, "X where it exceeds threshold, and value elsewhere.")
    .With(UnarySlots).Stepwise()
    .Attr<float>("threshold", 1)
    .Attr<float>("value", 0)
    .Pir();

SCULL_PURE_OP(elu, "X where it is positive, and alpha * (exp(X) - 1) elsewhere.")
    .With(UnarySlots)
    .Attr<float>("alpha", 1)
    .Pir();

SCULL_PURE_OP(celu, "X where it is positive, and alpha * (exp(X / alpha) - 1) elsewhere.")
    .With(UnarySlots)
    .Attr<float>("alpha", 1)
    .Pir();

SCULL_PURE_OP(selu, "scale * elu(X).")
    .With(UnarySlots)
    .Attr<float>("scale", 1.0507009873554805F)
    .Attr<float>("alpha", 1.6732632423543772F)
    .Pir();

SCULL_PURE_OP(gelu, "X times the normal distribution function of X, or its tanh approximation.")
    .With(UnarySlots).Inexact()
    .Attr<bool>("approximate", false)
    .Pir();

SCULL_PURE_OP(swish, "X * sigmoid(beta * X).")
    .With(UnarySlots)
    .Attr<float>("beta", 1)
    .Pir();

SCULL_PURE_OP(hard_sigmoid, "Limits slope * X + offset to [0, 1].")
    .With(UnarySlots)
    .Attr<float>("slope", 0.2F)
    .Attr<float>("offset", 0.5F)
    .Pir({.name = "hardsigmoid"});

SCULL_PURE_OP(hard_swish, "X * min(max(X + offset, 0), threshold) / scale.")
    .With(UnarySlots)
    .Attr<float>("threshold", 6)
    .Attr<float>("scale", 6)
    .Attr<float>("offset", 3)
    .Pir({.name = "hardswish"});

SCULL_PURE_OP(softplus, "log(1 + exp(beta * X)) / beta, or X once beta * X exceeds threshold.")
    .With(UnarySlots)
    .Attr<float>("beta", 1)
    .Attr<float>("threshold", 20)
    .Pir();

SCULL_PURE_OP(soft_relu, "log(1 + exp(X)), with X limited to [-threshold, threshold].")
    .With(UnarySlots)
    .Attr<float>("threshold", 40);

SCULL_PURE_OP(mish, "X * tanh(softplus(X)).")
    .With(UnarySlots)
    .Attr<float>("threshold", 20)
    .Pir({.renamed = "lambda=threshold"});

SCULL_PURE_OP(stanh, "scale_b * tanh(scale_a * X).")
    .With(UnarySlots)
    .Attr<float>("scale_a", 0.67F)
    .Attr<float>("scale_b", 1.7159F)
    .Pir();

SCULL_PURE_OP(hard_shrink, "X where |X| exceeds threshold, and 0 elsewhere.")
    .With(UnarySlots).Stepwise()
    .Attr<float>("threshold", 0.5F)
    .Pir({.name = "hardshrink"});

SCULL_PURE_OP(softshrink, "Moves X toward 0 by at most lambda.")
    .With(UnarySlots)
    .Attr<float>("lambda", 0.5F)
    .Pir({.renamed = "threshold=lambda"});

SCULL_PURE_OP(swiglu, "silu(X) * Y. Without Y, the two are the halves of X's last axis.")
    .Input("X")
    .Input("Y").Optional()
    .Output("Out").RankOf("X")
    .Shape(SwigluRule)
    .Pir();

SCULL_PURE_OP(dropout, "At inference, X * (1 - dropout_prob), or X if training made up for it.")
    .With(UnarySlots)
    .Input("Seed").Optional().ShapeOnly()
    .Attr<float>("dropout_prob", 0.5F).AtLeast(0)
    .Attr<std::string>("dropout_implementation", "downgrade_in_infer")
        .OneOf({"downgrade_in_infer", "upscale_in_train"})
    .ForTraining("Mask")
    .Pir({.operands = "X, _, dropout_prob",
          .renamed = "mode=dropout_implementation, p=dropout_prob"});
// clang-format on

}  // namespace scull
