// Private ops that take about one step for each element.

#include "ops/fused/elementwise.h"

#include "ops/interpolate.h"
#include "ops/rules.h"

namespace scull::fused {
namespace {

void ActivateShape(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  if (ActivationOf(context).kind == ActivationKind::kPRelu) {
    SCULL_ENFORCE_EQ(context.InputTensor("Slopes").numel(), x.at(-1), "number of slopes");
  }
  SameAsX(context);
}

void BinaryShape(InferShapeContext& context) {
  SCULL_ENFORCE(ActivationOf(context).kind != ActivationKind::kPRelu,
                "the activation cannot be prelu");
  context.SetOutputDim("Out", BroadcastShape(context.GetInputDim("X"), context.GetInputDim("Y")));
}

void SoftmaxShape(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  (x.empty() ? DDim{1} : x).Axis(context.Attr<int64_t>("axis"));
  SameAsX(context);
}

void LayerNormShape(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  const int64_t columns = x.Product(x.Axis(context.Attr<int64_t>("axis")), x.size());
  CheckVector(context, "Scale", columns);
  CheckVector(context, "Bias", columns);
  SameAsX(context);
}

void TransposeShape(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  const Ints order = context.Attr<Ints>("order");
  SCULL_ENFORCE_EQ(x.size(), order.size(), "rank of the input");
  DDim out;
  unsigned seen = 0;
  for (const int64_t axis : order) {
    out.push_back(x.at(axis));
    seen |= 1u << x.Axis(axis);
  }
  SCULL_ENFORCE(seen + 1 == 1u << x.size(), "the order names an axis twice");
  context.SetOutputDim("Out", out);
}

DDim Enlarged(const DDim& image, int64_t factor) {
  SCULL_ENFORCE_EQ(image.size(), 4, "rank of an image");
  return {image[0], DDim{image[1], factor}.Product(), DDim{image[2], factor}.Product(), image[3]};
}

void UpsampleAddShape(InferShapeContext& context) {
  DDim out = Enlarged(context.GetInputDim("X"), context.Attr<int64_t>("factor"));
  out = BroadcastShape(out, context.GetInputDim("Base"));
  if (context.HasInput("Gate")) out = BroadcastShape(out, context.GetInputDim("Gate"));
  context.SetOutputDim("Out", out);
}

void UpsampleConcatShape(InferShapeContext& context) {
  const InputList parts = context.Inputs("X");
  const Ints factors = context.Attr<Ints>("factors");
  SCULL_ENFORCE(!parts.empty() && parts.size() == factors.size(), "each image needs a factor");
  DDim out = Enlarged(parts[0].dims(), factors[0]);
  for (size_t i = 1; i < parts.size(); ++i) {
    const DDim part = Enlarged(parts[i].dims(), factors[i]);
    SCULL_ENFORCE_EQ(part.Slice(0, 3), out.Slice(0, 3), "batch, height and width of image ", i);
    out[3] += part[3];
  }
  context.SetOutputDim("Out", out);
}

void ResizeShape(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  SCULL_ENFORCE_EQ(x.size(), 4, "rank of an image");
  const InterpolateSpec resize(context, Image(x, true), context.Attr<bool>("steps_by_scale"));
  context.SetOutputDim("Out", resize.out.dims());
}

// Names the input slots whose buffers the kernel is free to use for Out.
void InPlace(OpBuilder& op) { op.Attr<std::vector<std::string>>("may_overwrite", {}); }

}  // namespace

BinarySpec::BinarySpec(const ExecutionContext& context) : ActivationSpec(context) {
  const auto name = context.Attr<std::string_view>("operation");
  op = name == "add"   ? BinaryOp::kAdd
       : name == "sub" ? BinaryOp::kSubtract
       : name == "mul" ? BinaryOp::kMultiply
                       : BinaryOp::kDivide;
}

// clang-format off
SCULL_PURE_OP(_activate, "An activation and a scalar affine step.")
    .Input("X")
    .Input("Slopes").Optional()
    .With(WithActivation)
    .With(InPlace)
    .Output("Out")
    .Shape(ActivateShape);

SCULL_PURE_OP(_binary, "Arithmetic that broadcasts by NumPy's rule, and an activation.")
    .Input("X")
    .Input("Y")
    .Attr<std::string>("operation").OneOf({"add", "sub", "mul", "div"})
    .With(WithActivation)
    .With(InPlace)
    .Output("Out")
    .Shape(BinaryShape);

SCULL_PURE_OP(_softmax, "Softmax along an axis.")
    .Input("X")
    .Attr<int>("axis")
    .With(InPlace)
    .Output("Out")
    .Shape(SoftmaxShape);

SCULL_PURE_OP(_layer_norm, "Normalises over the axes from `axis` on.")
    .Input("X")
    .Input("Scale").Optional()
    .Input("Bias").Optional()
    .Attr<int>("axis")
    .Attr<float>("epsilon")
    .With(InPlace)
    .Output("Out")
    .Shape(LayerNormShape);

SCULL_PURE_OP(_transpose, "Axis i of Out is axis order[i] of X.")
    .Input("X")
    .Attr<IntList>("order")
    .Output("Out")
    .Shape(TransposeShape);

SCULL_PURE_OP(_upsample_add, "Base * Gate + X with each pixel repeated; all NHWC, and broadcast.")
    .Input("X")
    .Input("Base")
    .Input("Gate").Optional()
    .Attr<int>("factor").GreaterThan(0)
    .With(InPlace)
    .Output("Out")
    .Shape(UpsampleAddShape);

SCULL_PURE_OP(_upsample_concat, "Joins the channels of NHWC images, each with its pixels repeated.")
    .Input("X").List()
    .Attr<IntList>("factors").GreaterThan(0)
    .Output("Out")
    .Shape(UpsampleConcatShape);

SCULL_PURE_OP(_resize, "The interpolation ops, for NHWC images.")
    .Input("X")
    .Attr<std::string>("interp_method").OneOf({"nearest", "bilinear"})
    .Attr<bool>("steps_by_scale")
    .Attr<FloatList>("scale", {}).OrInput("Scale")
    .Attr<IntList>("size_list", {}).OrInput("SizeTensor")
    .Attr<IntList>("out_size", {}).OrInput("OutSize")
    .Attr<int>("out_h", 0)
    .Attr<int>("out_w", 0)
    .Attr<bool>("align_corners", true)
    .Attr<int>("align_mode", 1)
    .Output("Out")
    .Shape(ResizeShape);
// clang-format on

}  // namespace scull::fused
