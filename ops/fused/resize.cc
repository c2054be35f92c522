// Interpolation, and the sums and concatenations that enlarge images as they read them.

#include "ops/fused/elementwise.h"
#include "ops/rules.h"
#include "ops/vision/interpolate.h"

namespace scull::fused {
namespace {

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
  const InterpolateSpec resize(context, Image(x, !context.Attr<bool>("is_planar")),
                               context.Attr<bool>("steps_by_scale"));
  context.SetOutputDim("Out", resize.out.dims());
}

}  // namespace

// clang-format off
SCULL_PURE_OP(_upsample_add, "Base * Gate + X with each pixel repeated; all NHWC, and broadcast.")
    .Input("X")
    .Input("Base").With(MayBeOverwritten)
    .Input("Gate").Optional()
    .Attr<int>("factor").GreaterThan(0)
    .Output("Out").OfRank(4)
    .Shape(UpsampleAddShape);

SCULL_PURE_OP(_upsample_concat, "Joins the channels of NHWC images, each with its pixels repeated.")
    .Input("X").List()
    .Attr<IntList>("factors").GreaterThan(0)
    .Output("Out").OfRank(4)
    .Shape(UpsampleConcatShape);

SCULL_PURE_OP(_resize, "The interpolation ops, for NHWC images, or NCHW ones if `is_planar`.")
    .Input("X")
    .Attr<std::string>("interp_method").OneOf({"nearest", "bilinear"})
    .Attr<bool>("steps_by_scale")
    .Attr<bool>("is_planar", false)
    .Attr<FloatList>("scale", {}).OrInput("Scale")
    .Attr<IntList>("size_list", {}).OrInput("SizeTensor")
    .Attr<IntList>("out_size", {}).OrInput("OutSize")
    .Attr<int>("out_h", 0)
    .Attr<int>("out_w", 0)
    .Attr<bool>("align_corners", true)
    .Attr<int>("align_mode", 1)
    .Output("Out").OfRank(4)
    .Shape(ResizeShape);
// clang-format on

}  // namespace scull::fused
