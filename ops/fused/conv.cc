#include "ops/fused/conv.h"

#include "framework/registry/operator.h"

namespace scull::fused {
namespace {

ConvSpec Geometry(const ExecutionContext& context, const FilterSpec& filter) {
  Image input(ImageDims(context), !filter.planar_input);
  if (context.op().Type() == "_separable_conv2d" && context.HasInput("ExpandFilter")) {
    input.channels = filter.in_channels;
  }
  ConvSpec conv(context, input, filter.shape, filter.transposed);
  conv.out.channels_last = true;
  return conv;
}

void PackedFilterShape(InferShapeContext& context) {
  const FilterSpec filter(context);
  CheckVector(context, "Filter", filter.shape.Product());
  CheckVector(context, "Scale", filter.out_channels);
  context.SetOutputDim("Out", {-1});
}

void ConvShape(InferShapeContext& context) {
  SetEpilogueOutput(context, FusedConvSpec(context).conv.out.dims(),
                    context.InputTensor("Filter").dtype());
}

void SeparableShape(InferShapeContext& context) {
  const FilterSpec filter(context);
  SCULL_ENFORCE(filter.groups == filter.in_channels && filter.groups == filter.out_channels &&
                    !filter.transposed && !filter.planar_input,
                "the filter is not depthwise");
  Image out = Geometry(context, filter).out;
  if (context.HasInput("ExpandFilter")) {
    SCULL_ENFORCE_EQ(ImageDims(context)[3], context.Attr<int>("expand_channels"), "channels of X");
  }
  if (context.HasInput("ProjectFilter")) out.channels = context.Attr<int>("project_channels");
  CheckVector(context, "ExpandBias", filter.groups);
  CheckVector(context, "DepthwiseBias", filter.groups);
  for (const char* inner : {"expand_activation", "depthwise_activation"}) {
    SCULL_ENFORCE(ActivationOf(context, inner).kind != ActivationKind::kPRelu, inner,
                  " cannot be prelu");
  }
  SetEpilogueOutput(context, out.dims());
}

double SeparableFlops(const ExecutionContext& context) {
  const ConvSpec conv = FusedConvSpec(context).conv;
  const double before = conv.in.pixels() * context.Attr<double>("expand_channels");
  const double after = conv.out.pixels() * context.Attr<double>("project_channels");
  return conv.Flops() + 2.0 * conv.in.batch * conv.groups * (before + after);
}

}  // namespace

const DDim& ImageDims(const ExecutionContext& context) {
  const DDim& dims = context.GetInputDim("X");
  SCULL_ENFORCE_EQ(dims.size(), 4, "rank of the input");
  return dims;
}

void WithWindow(OpBuilder& op) {
  op.Attr<IntList>("strides").Attr<IntList>("paddings").Attr<std::string>("padding_algorithm");
}

// clang-format off
void WithFilter(OpBuilder& op) {
  op.With(WithWindow)
    .Attr<LongList>("filter_shape").GreaterThan(0)
    .Attr<int>("groups").GreaterThan(0)
    .Attr<IntList>("dilations")
    .Attr<bool>("transposed", false)
    .Attr<IntList>("output_padding", {})
    .Attr<IntList>("output_size", {})
    .Attr<bool>("planar_input", false)
    .Attr<bool>("in_half", false);
}
// clang-format on

double ConvFlops(const ExecutionContext& context) { return FusedConvSpec(context).conv.Flops(); }

FilterSpec::FilterSpec(const ExecutionContext& context)
    : shape(context.Attr<Ints>("filter_shape")),
      groups(context.Attr<int64_t>("groups")),
      strides(context.Attr<Ints>("strides")),
      dilations(context.Attr<Ints>("dilations")),
      transposed(context.Attr<bool>("transposed")),
      planar_input(context.Attr<bool>("planar_input")) {
  SCULL_ENFORCE(shape.size() == 4 && strides.size() == 2 && dilations.size() == 2,
                "the filter, strides and dilations must be two-dimensional");
  in_channels = transposed ? shape[0] : DDim{shape[1], groups}.Product();
  out_channels = shape[transposed ? 1 : 0];
  SCULL_ENFORCE(transposed ? groups == 1 : out_channels % groups == 0,
                "the filter does not divide into ", groups, " groups");
  SCULL_ENFORCE(!planar_input || (groups == 1 && out_channels > 1 && !transposed &&
                                  dilations[0] == 1 && dilations[1] == 1),
                "this filter cannot read a planar input");
}

FusedConvSpec::FusedConvSpec(const ExecutionContext& context)
    : filter(context), conv(Geometry(context, filter)), activation(ActivationOf(context)) {}

// clang-format off
SCULL_PURE_OP(_pack_filter, "Rearranges a filter for this place's fused convolutions.")
    .Input("Filter")
    .Input("Scale").Optional()
    .With(WithFilter)
    .Output("Out")
    .Shape(PackedFilterShape);

SCULL_PURE_OP(_conv2d, "A convolution of NHWC images, with an epilogue.")
    .Input("X")
    .Input("Filter")
    .With(WithEpilogue)
    .With(WithFilter)
    .Output("Out").TypeOf("Filter").OfRank(4)
    .Inexact()
    .Shape(ConvShape)
    .Flops(ConvFlops);

SCULL_PURE_OP(_separable_conv2d, "A depthwise convolution and the 1x1 ones around it.")
    .Input("X")
    .Input("ExpandFilter").Optional()
    .Input("ExpandBias").Optional()
    .Input("Filter")
    .Input("DepthwiseBias").Optional()
    .Input("ProjectFilter").Optional()
    .With(WithEpilogue)
    .With(WithFilter)
    .Attr<int>("expand_channels", 0).AtLeast(0)
    .Attr<int>("project_channels", 0).AtLeast(0)
    .Attr<FloatList>("expand_activation", {0, 0, 0, 1, 0})
    .Attr<FloatList>("depthwise_activation", {0, 0, 0, 1, 0})
    .Output("Out").TypeOf("Filter").OfRank(4)
    .Inexact()
    .Shape(SeparableShape)
    .Flops(SeparableFlops);
// clang-format on

}  // namespace scull::fused
