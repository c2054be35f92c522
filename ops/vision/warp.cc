#include "ops/vision/warp.h"

#include "framework/registry/op_builder.h"

namespace scull {
namespace {

void GridSampleRule(InferShapeContext& c) {
  c.SetOutputDim("Output", GridSampleSpec(c).out.dims());
}

void AffineGridRule(InferShapeContext& c) {
  DDim dims(c.Attr<Ints>("output_shape"));
  SCULL_ENFORCE(dims.size() == 4 || dims.size() == 5, "output_shape must have 4 or 5 sizes");
  const int rank = dims.size() - 2;
  const DDim& theta = c.GetInputDim("Theta");
  SCULL_ENFORCE(theta.size() == 3 && theta[1] == rank && theta[2] == rank + 1,
                "Theta must be [images, ", rank, ", ", rank + 1, "]");
  dims[0] = theta[0];
  dims.erase(1);
  dims.push_back(rank);
  c.SetOutputDim("Output", Image(dims, true).dims());
}

void DeformableConvRule(InferShapeContext& c) {
  SCULL_ENFORCE_EQ(c.InputTensor("Input").rank(), 4, "rank of Input");
  const auto [conv, groups] = DeformableConvSpec(c);
  SCULL_ENFORCE(conv.in.channels % groups == 0, conv.in.channels, " channels do not divide into ",
                groups, " deformable groups");
  DDim dims = conv.out.dims();
  c.SetOutputDim("Output", dims);
  dims[1] = DDim({2, groups, conv.taps()}).Product();
  SCULL_ENFORCE(c.GetInputDim("Offset") == dims, "Offset must be ", dims);
  dims[1] /= 2;
  SCULL_ENFORCE(!c.HasInput("Mask") || c.GetInputDim("Mask") == dims, "Mask must be ", dims);
}

}  // namespace

GridSampleSpec::GridSampleSpec(const ExecutionContext& c)
    : in(c.GetInputDim("X"), false),
      out(c.GetInputDim("Grid"), true),
      nearest(c.Attr<std::string_view>("mode") == "nearest"),
      ties_to_even(c.Attr<bool>("ties_to_even")),
      align_corners(c.Attr<bool>("align_corners")) {
  SCULL_ENFORCE_GE(in.spatial_rank + 2, 4, "rank of X");
  SCULL_ENFORCE_EQ(out.spatial_rank + 2, in.spatial_rank + 2, "rank of Grid");
  SCULL_ENFORCE_EQ(out.channels, in.spatial_rank, "last size of Grid");
  SCULL_ENFORCE_EQ(out.batch, in.batch, "first size of Grid");
  SCULL_ENFORCE(in.pixels() > 0, "X has no pixels");
  out.channels = in.channels;
  out.channels_last = false;
  const auto mode = c.Attr<std::string_view>("padding_mode");
  padding = mode == "zeros"    ? Padding::kZeros
            : mode == "border" ? Padding::kBorder
                               : Padding::kReflection;
}

DeformableConvSpec::DeformableConvSpec(const ExecutionContext& c)
    : conv(c, {c.GetInputDim("Input"), false}, c.GetInputDim("Filter"), false),
      offset_groups(c.Attr<int>("deformable_groups")) {}

// clang-format off
SCULL_PURE_OP(grid_sampler, "Reads X at Grid's points, whose x, y and z run from -1 to 1.")
    .Input("X")
    .Input("Grid")
    .Attr<std::string>("mode", "bilinear").OneOf({"bilinear", "nearest"})
    .Attr<std::string>("padding_mode", "zeros").OneOf({"zeros", "border", "reflection"})
    .Attr<bool>("align_corners", true)
    .Attr<bool>("ties_to_even", false)  // as Paddle 3 rounds
    .Output("Output").RankOf("X")
    .Shape(GridSampleRule)
    .Pir({.name = "grid_sample", .adjust = [](OpDesc& op) { op.attrs["ties_to_even"] = true; }});

SCULL_PURE_OP(affine_grid, "The grid with which grid_sampler applies each image's affine map.")
    .Input("Theta")
    .Attr<IntList>("output_shape").OrInput("OutputShape").ForRule()
    .Attr<bool>("align_corners", true)
    .Output("Output")
    .Shape(AffineGridRule)
    .Pir({.operands = "Theta, OutputShape"});

SCULL_PURE_OP(deformable_conv, "conv2d whose taps are moved by Offset and weighted by Mask.")
    .Also("deformable_conv_v1")
    .Input("Input")
    .Input("Offset")
    .Input("Filter")
    .Input("Mask").Optional()
    .Attr<IntList>("strides", {1, 1})
    .Attr<IntList>("paddings", {0, 0})
    .Attr<IntList>("dilations", {1, 1})
    .Attr<int>("groups", 1)
    .Attr<int>("deformable_groups", 1).GreaterThan(0)
    .Only("padding_algorithm", "EXPLICIT")
    .Output("Output").OfRank(4)
    .Shape(DeformableConvRule)
    .Flops([](const ExecutionContext& c) { return DeformableConvSpec(c).conv.Flops(); })
    .Pir();
// clang-format on

}  // namespace scull
