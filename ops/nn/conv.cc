#include "ops/nn/conv.h"

#include <algorithm>

#include "framework/registry/op_builder.h"
#include "framework/registry/operator.h"

namespace scull {
namespace {

// Several input sizes give one output size, so a transposed convolution is told which to undo.
void SizeTransposedOutput(const ExecutionContext& c, ConvSpec& conv) {
  const auto wanted = c.Attr<Ints>("output_size");
  const auto extra = c.Attr<Ints>("output_padding");
  const size_t rank = conv.in.spatial_rank;
  if (!wanted.empty()) SCULL_ENFORCE_EQ(wanted.size(), rank, "length of output_size");
  if (!extra.empty()) SCULL_ENFORCE_EQ(extra.size(), rank, "length of output_padding");
  for (size_t i = 0; i < rank; ++i) {
    const int at = conv.in.first_axis() + static_cast<int>(i);
    const WindowAxis& axis = conv.window[at];
    int64_t size = axis.Start(conv.in.size[at] - 1) + axis.extent() - axis.pad_after;
    if (!wanted.empty()) {
      SCULL_ENFORCE(wanted[i] >= size && wanted[i] < size + axis.stride,
                    "output_size must be from ", size, " to ", size + axis.stride - 1, ", not ",
                    wanted[i]);
      size = wanted[i];
    } else if (!extra.empty()) {
      SCULL_ENFORCE(extra[i] >= 0 && extra[i] < std::max(axis.stride, axis.dilation),
                    "output_padding must be less than the stride or dilation, not ", extra[i]);
      size += extra[i];
    }
    SCULL_ENFORCE(size >= 0 && size <= kLargestExtent, "the output would have size ", size);
    conv.out.size[at] = size;
  }
}

template <int kSpatialRank>
void ConvRule(InferShapeContext& c) {
  const DenseTensor& input = c.InputTensor("Input");
  SCULL_ENFORCE_EQ(input.rank(), kSpatialRank + 2, "rank of Input");
  SCULL_ENFORCE(c.InputTensor("Filter").dtype() == input.dtype(),
                "Input and Filter differ in dtype");
  c.SetOutputDim("Output", ConvSpec(c).out.dims());
}

// clang-format off
template <int kSpatialRank>
void Convolution(OpBuilder& op) {
  op.Input("Input")
      .Input("Filter")
      .Input("Bias").Optional()
      .Attr<IntList>("strides", IntList(kSpatialRank, 1))
      .Attr<IntList>("paddings", IntList(kSpatialRank, 0))
      .Attr<IntList>("dilations", IntList(kSpatialRank, 1))
      .Attr<int>("groups", 1)
      .Attr<std::string>("padding_algorithm", "EXPLICIT")
      .Attr<std::string>("data_format", kSpatialRank == 2 ? "NCHW" : "NCDHW")
      .Output("Output").TypeOf("Filter").OfRank(kSpatialRank + 2)
      .Shape(ConvRule<kSpatialRank>)
      .Flops([](const ExecutionContext& c) { return ConvSpec(c).Flops(); });
}

void Transposed(OpBuilder& op) {
  op.Attr<IntList>("output_padding", {})
      .Attr<IntList>("output_size", {});
}
// clang-format on

}  // namespace

ConvSpec::ConvSpec(const ExecutionContext& c)
    : ConvSpec(c, {c.GetInputDim("Input"), IsChannelsLast(c.Attr<std::string_view>("data_format"))},
               c.GetInputDim("Filter"), c.op().Type().ends_with("_transpose")) {
  if (const auto* bias = c.Input<DenseTensor>("Bias")) {
    SCULL_ENFORCE_EQ(bias->numel(), out.channels, "size of Bias");
  }
}

ConvSpec::ConvSpec(const ExecutionContext& c, const Image& input, const DDim& filter,
                   bool is_transposed)
    : in(input), out(input), groups(c.Attr<int>("groups")), transposed(is_transposed) {
  SCULL_ENFORCE_EQ(filter.size(), in.spatial_rank + 2, "rank of Filter");
  SCULL_ENFORCE_GT(groups, 0, "groups");
  SCULL_ENFORCE(in.channels > 0 && in.pixels() > 0, "cannot convolve empty images");
  const Image filters(filter, false);
  SCULL_ENFORCE(filters.batch % groups == 0, "Filter's first size, ", filters.batch,
                ", does not divide into ", groups, " groups");
  SCULL_ENFORCE_EQ(in.channels, transposed ? filters.batch : filters.channels * groups,
                   "channels of Input");
  out.channels = transposed ? filters.channels * groups : filters.batch;
  window = PlaceWindow(in, Ints(filter.begin() + 2, filter.end()), c.Attr<Ints>("strides"),
                       c.Attr<Ints>("paddings"), c.Attr<Ints>("dilations"),
                       c.Attr<std::string_view>("padding_algorithm"));
  if (transposed) {
    SizeTransposedOutput(c, *this);
  } else {
    for (int axis = 0; axis < 3; ++axis) out.size[axis] = CountStops(window[axis], in.size[axis]);
  }
}

double ConvSpec::Flops() const {
  const auto stops = static_cast<double>(in.batch * (transposed ? in : out).pixels());
  const int64_t weights = taps() * (in.channels / groups) * out.channels;
  return 2 * stops * static_cast<double>(weights);
}

// clang-format off
SCULL_PURE_OP(conv2d, "Convolves images with filters.")
    .With(Convolution<2>)
    .Pir({.operands = "Input, Filter"});

SCULL_PURE_OP(depthwise_conv2d, "conv2d with a group for each channel.")
    .With(Convolution<2>)
    .Pir({.operands = "Input, Filter"})
    .Pir({.name = "depthwise_conv2d_bias"});

SCULL_PURE_OP(conv3d, "Convolves volumes with filters.")
    .With(Convolution<3>)
    .Pir({.operands = "Input, Filter"})
    .Pir({.name = "depthwise_conv3d_bias"});

SCULL_PURE_OP(conv2d_transpose, "Spreads each pixel over a window of the output.")
    .With(Convolution<2>)
    .With(Transposed)
    .Pir({.operands = "Input, Filter, output_size"})
    .Pir({.name = "conv2d_transpose_bias", .operands = "Input, Filter, Bias, output_size"});

SCULL_PURE_OP(depthwise_conv2d_transpose, "conv2d_transpose with a group for each channel.")
    .With(Convolution<2>)
    .With(Transposed)
    .Pir({.operands = "Input, Filter, output_size"});

SCULL_PURE_OP(conv3d_transpose, "Spreads each voxel over a window of the output.")
    .With(Convolution<3>)
    .With(Transposed)
    .Pir({.operands = "Input, Filter"});
// clang-format on

}  // namespace scull
