// The losses of paddle.nn, which some models return as a score.

#include "framework/registry/op_builder.h"
#include "ops/rules.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

// For ops that compare their first two inputs element by element.
DDim ComparedShape(const ExecutionContext& context) {
  const DDim dims = InputList(context.InputVarsAt(0))[0].dims();
  SCULL_ENFORCE(InputList(context.InputVarsAt(1))[0].dims() == dims,
                "the predictions and the labels differ in shape");
  return dims;
}

void OutForEachPair(InferShapeContext& context) {
  context.SetOutputDim("Out", ComparedShape(context));
}

void LossForEachPair(InferShapeContext& context) {
  context.SetOutputDim("Loss", ComparedShape(context));
}

void SigmoidLossRule(InferShapeContext& context) {
  OutForEachPair(context);
  SCULL_ENFORCE(!context.HasInput("pos_weight") ||
                    context.GetInputDim("pos_weight") == ComparedShape(context),
                "X and pos_weight differ in shape");
}

void SoftmaxLossRule(InferShapeContext& context) {
  DDim dims = context.GetInputDim("Logits");
  context.SetOutputDim("Softmax", dims);
  const int axis = dims.Axis(context.Attr<int>("axis"));
  SCULL_ENFORCE_GT(dims[axis], 0, "number of classes");
  const bool is_soft = context.Attr<bool>("soft_label");
  SCULL_ENFORCE(!is_soft || context.GetInputDim("Label") == dims, "Label must be ", dims);
  dims[axis] = 1;
  if (!is_soft) {
    SCULL_ENFORCE_EQ(IndexInput(context, "Label").numel(), dims.Product(), "size of Label");
  }
  context.SetOutputDim("Loss", dims);
}

void LikelihoodRule(InferShapeContext& context) {
  DDim dims = context.GetInputDim("X");
  const int64_t classes = dims.at(1);
  dims.erase(1);
  SCULL_ENFORCE_EQ(IndexInput(context, "Label").numel(), dims.Product(), "size of Label");
  if (context.HasInput("Weight")) {
    SCULL_ENFORCE_EQ(context.InputTensor("Weight").numel(), classes, "size of Weight");
  }
  context.SetOutputDim("Out",
                       context.Attr<std::string_view>("reduction") == "none" ? dims : DDim());
}

void SmoothingRule(InferShapeContext& context) {
  const int64_t classes = context.GetInputDim("X").at(-1);
  if (context.HasInput("PriorDist")) {
    SCULL_ENFORCE_EQ(context.InputTensor("PriorDist").numel(), classes, "size of PriorDist");
  }
  SameAsX(context);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(bce_loss, "The cross entropy of probabilities X against Label.")
    .Input("X")
    .Input("Label")
    .Output("Out")
    .Shape(OutForEachPair)
    .Pir();

SCULL_PURE_OP(log_loss, "bce_loss, with epsilon added inside each logarithm.")
    .Input("Predicted")
    .Input("Labels")
    .Attr<float>("epsilon")
    .Output("Loss")
    .Shape(LossForEachPair)
    .Pir();

SCULL_PURE_OP(sigmoid_cross_entropy_with_logits, "bce_loss of sigmoid(X).")
    .Input("X")
    .Input("Label")
    .Input("pos_weight").Optional()
    .Attr<int>("ignore_index", -100)
    .Only("normalize", false)
    .Output("Out")
    .Shape(SigmoidLossRule)
    .Pir();

SCULL_PURE_OP(huber_loss, "Half the square of Y - X up to delta, and a straight line beyond.")
    .Input("X")
    .Input("Y")
    .Attr<float>("delta")
    .Output("Out")
    .ForTraining("Residual")
    .Shape(OutForEachPair)
    .Pir();

SCULL_PURE_OP(kldiv_loss, "Target * (log(Target) - X).")
    .Input("X")
    .Input("Target")
    .Only("reduction", "none")  // paddle.nn reduces with another op
    .Attr<bool>("log_target", false)
    .Output("Loss")
    .Shape(LossForEachPair)
    .Pir();

SCULL_PURE_OP(softmax_with_cross_entropy, "-log(softmax(Logits)) at Label, or weighted by it.")
    .Input("Logits")
    .Input("Label")
    .Attr<bool>("soft_label", false)
    .Attr<bool>("use_softmax", true)
    .Attr<int>("ignore_index", -100)
    .Attr<int>("axis", -1)
    .Output("Softmax")
    .Output("Loss")
    .Shape(SoftmaxLossRule)
    .Pir({.name = "cross_entropy_with_softmax"});

SCULL_PURE_OP(nll_loss, "-X * Weight at the class along axis 1 that Label names.")
    .Input("X")
    .Input("Label")
    .Input("Weight").Optional()
    .Attr<int64_t>("ignore_index", -100)
    .Attr<std::string>("reduction", "mean").OneOf({"none", "sum", "mean"})
    .Output("Out")
    .ForTraining("Total_weight")
    .Shape(LikelihoodRule)
    .Pir();

SCULL_PURE_OP(label_smooth, "(1 - epsilon) * X + epsilon * PriorDist, which by default is uniform.")
    .Input("X")
    .Input("PriorDist").Optional()
    .Attr<float>("epsilon", 0)
    .Output("Out")
    .Shape(SmoothingRule)
    .Pir();
// clang-format on

}  // namespace scull
