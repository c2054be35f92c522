#include "ops/nn/norm.h"

#include "framework/registry/op_builder.h"
#include "framework/registry/operator.h"

namespace scull {
namespace {

// X as [batch, space before the channels, channels, space after them].
DDim AroundChannels(const DDim& x, std::string_view layout) {
  SCULL_ENFORCE_GE(x.size(), 2, "rank of X");
  const int axis = layout.ends_with('C') ? x.size() - 1 : 1;
  return {x[0], x.Product(1, axis), x[axis], x.Product(axis + 1, x.size())};
}

void NormRule(InferShapeContext& context) {
  const NormSpec spec(context);
  const auto check = [&](const char* slot, const DDim& dims) {
    if (!context.HasInput(slot)) return;
    SCULL_ENFORCE_EQ(context.InputTensor(slot).numel(), dims.Product(), "size of ", slot);
  };
  check("Scale", spec.affine);
  check("Bias", spec.affine);
  const std::string& type = context.op().Type();
  if (type == "batch_norm") {
    check("Mean", spec.statistics);
    check("Variance", spec.statistics);
  }
  context.SetOutputDim(type == "affine_channel" ? "Out" : "Y", context.GetInputDim("X"));
}

// clang-format off
void Normalisation(OpBuilder& op) {
  op.Input("X")
    .Input("Scale").Optional()
    .Input("Bias").Optional()
    .Attr<float>("epsilon", 1e-5F).AtLeast(0)
    .Output("Y").RankOf("X")
    .Shape(NormRule);
}

void Layout(OpBuilder& op) {
  op.Attr<std::string>("data_layout", "NCHW")
    .OneOf({"AnyLayout", "NC", "NCL", "NCHW", "NCDHW", "NLC", "NHWC", "NDHWC"});
}
// clang-format on

void UnitLengthRule(InferShapeContext& context) {
  DDim dims = context.GetInputDim("X");
  context.SetOutputDim("Out", dims);
  dims[dims.Axis(context.Attr<int>("axis"))] = 1;
  context.SetOutputDim("Norm", dims);
}

void LrnRule(InferShapeContext& context) {
  SCULL_ENFORCE_EQ(context.GetInputDim("X").size(), 4, "rank of X");
  context.SetOutputDim("Out", context.GetInputDim("X"));
}

}  // namespace

NormSpec::NormSpec(const ExecutionContext& context) {
  const std::string& type = context.op().Type();
  const DDim& x = context.GetInputDim("X");
  if (type != "affine_channel") epsilon = context.Attr<double>("epsilon");

  if (type == "layer_norm" || type == "rms_norm") {
    centres = type == "layer_norm";
    const int64_t row_rank = centres ? 0 : std::ssize(context.Attr<Ints>("normalized_shape"));
    const int axis =
        x.Axis(centres ? context.Attr<int>("begin_norm_axis") : -std::max<int64_t>(row_rank, 1));
    view = {x.Product(0, axis), x.Product(axis, x.size())};
    statistics = {view[0], 1};
    affine = {1, view[1]};
  } else if (type == "instance_norm") {
    view = AroundChannels(x, "NCHW");
    statistics = {view[0], 1, view[2], 1};
    affine = {1, 1, view[2], 1};
  } else if (type == "group_norm") {
    const DDim around = AroundChannels(x, context.Attr<std::string_view>("data_layout"));
    const int groups = context.Attr<int>("groups");
    SCULL_ENFORCE(around[2] % groups == 0, around[2], " channels do not make ", groups, " groups");
    view = {around[0], around[1], groups, around[2] / groups, around[3]};
    statistics = {view[0], 1, groups, 1, 1};
    affine = {1, 1, groups, view[3], 1};
  } else {
    const DDim around = AroundChannels(x, context.Attr<std::string_view>("data_layout"));
    view = {around.Product(0, 2), around[2], around[3]};
    statistics = affine = {1, view[1], 1};
  }
}

// clang-format off
SCULL_PURE_OP(batch_norm, "Normalises each channel by a stored Mean and Variance.")
    .With(Normalisation)
    .Input("Mean")
    .Input("Variance")
    .With(Layout)
    .Attr<bool>("use_global_stats", false)
    .Attr<bool>("trainable_statistics", false)
    .ForTraining("MeanOut", "Mean")
    .ForTraining("VarianceOut", "Variance")
    .ForTraining("SavedMean")
    .ForTraining("SavedVariance")
    .ForTraining("ReserveSpace")
    .Also("sync_batch_norm").Upgrade([](OpDesc& op) { op.inputs.erase("MomentumTensor"); })
    .Pir({.operands = "X, Mean, Variance, Scale, Bias", .renamed = "data_format=data_layout"})
    .Pir({.name = "sync_batch_norm",
          .operands = "X, Mean, Variance, Scale, Bias",
          .renamed = "data_format=data_layout"});

SCULL_PURE_OP(layer_norm, "Normalises over the axes from begin_norm_axis on.")
    .With(Normalisation).Inexact()
    .Attr<int>("begin_norm_axis", 1)
    .ForTraining("Mean")
    .ForTraining("Variance")
    .Pir();

SCULL_PURE_OP(rms_norm, "Divides by the root mean square over the last axes.")
    .With(Normalisation)
    .Attr<LongList>("normalized_shape", {})
    .Pir({.operands = "X, Scale"});

SCULL_PURE_OP(group_norm, "Normalises each group of channels in each sample.")
    .With(Normalisation)
    .Attr<int>("groups").GreaterThan(0)
    .With(Layout)
    .ForTraining("Mean")
    .ForTraining("Variance")
    .Pir({.renamed = "data_format=data_layout"});

SCULL_PURE_OP(instance_norm, "Normalises each channel of each sample.")
    .With(Normalisation)
    .ForTraining("SavedMean")
    .ForTraining("SavedVariance")
    .Pir();

SCULL_PURE_OP(affine_channel, "X * Scale + Bias, with one of each for a channel.")
    .Input("X")
    .Input("Scale")
    .Input("Bias")
    .With(Layout)
    .Output("Out").RankOf("X")
    .Shape(NormRule)
    .Pir();

SCULL_PURE_OP(lrn, "X / (k + alpha * the sum of squares over n neighbouring channels) ^ beta.")
    .Input("X")
    .Output("Out").RankOf("X")
    .Attr<int>("n", 5).GreaterThan(0)
    .Attr<float>("k", 2)
    .Attr<float>("alpha", 1e-4F)
    .Attr<float>("beta", 0.75F)
    .Attr<std::string>("data_format", "AnyLayout").OneOf({"AnyLayout", "NCHW", "NHWC"})
    .ForTraining("MidOut")
    .Shape(LrnRule)
    .Pir();

SCULL_PURE_OP(norm, "X / Norm, where Norm is sqrt(sum(X * X) + epsilon) along an axis.")
    .Input("X")
    .Output("Out").RankOf("X")
    .Attr<int>("axis", 1)
    .Attr<float>("epsilon", 1e-10F)
    .Output("Norm").Optional()
    .Shape(UnitLengthRule)
    .Pir();
// clang-format on

}  // namespace scull
