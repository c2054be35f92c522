#include "ops/nn/pool.h"

#include <cmath>

#include "framework/registry/op_builder.h"

namespace scull {
namespace {

template <int kSpatialRank>
void PoolRule(InferShapeContext& c) {
  SCULL_ENFORCE_EQ(c.InputTensor("X").rank(), kSpatialRank + 2, "rank of X");
  c.SetOutputDim("Out", PoolSpec(c).out.dims());
}

template <int kSpatialRank>
void IndexedPoolRule(InferShapeContext& c) {
  PoolRule<kSpatialRank>(c);
  const PoolSpec pool(c);
  SCULL_ENFORCE_LE(pool.in.pixels(), kLargestExtent, "pixels in an image");
  c.SetOutputDim("Mask", pool.out.dims(), DataType::kInt32);
}

template <int kSpatialRank>
void UnpoolRule(InferShapeContext& c) {
  const DDim& dims = c.GetInputDim("X");
  SCULL_ENFORCE_EQ(dims.size(), kSpatialRank + 2, "rank of X");
  SCULL_ENFORCE(c.GetInputDim("Indices") == dims, "X and Indices differ in shape");
  SCULL_ENFORCE(!IsChannelsLast(c.Attr<std::string_view>("data_format")),
                "channels must come first");
  Image image(dims, false);
  const SlidingWindow window = PlaceWindow(image, c.Attr<Ints>("ksize"), c.Attr<Ints>("strides"),
                                           c.Attr<Ints>("paddings"), {}, "EXPLICIT");
  const auto wanted = c.Attr<Ints>("output_size");
  if (!wanted.empty()) SCULL_ENFORCE_EQ(wanted.size(), kSpatialRank, "length of output_size");
  for (int i = 0, at = image.first_axis(); at < 3; ++i, ++at) {
    const WindowAxis& axis = window[at];
    image.size[at] = !wanted.empty() && wanted[i] > 0
                         ? wanted[i]
                         : axis.Start(image.size[at] - 1) + axis.size - axis.pad_after;
  }
  c.SetOutputDim("Out", Image(image.dims(), false).dims());
}

// clang-format off
template <int kSpatialRank>
void Unpool(OpBuilder& op) {
  op.Input("X")
      .Input("Indices")
      .Attr<IntList>("ksize").ForRule()
      .Attr<IntList>("strides", IntList(kSpatialRank, 1)).ForRule()
      .Attr<IntList>("paddings", IntList(kSpatialRank, 0)).ForRule()
      .Attr<IntList>("output_size", {}).ForRule()
      .Attr<std::string>("data_format", kSpatialRank == 2 ? "NCHW" : "NCDHW").ForRule()
      .Output("Out").RankOf("X")
      .Shape(UnpoolRule<kSpatialRank>);
}

template <int kSpatialRank>
void PoolWindow(OpBuilder& op) {
  op.Input("X")
      .Attr<IntList>("ksize")
      .Attr<IntList>("strides", IntList(kSpatialRank, 1))
      .Attr<IntList>("paddings", IntList(kSpatialRank, 0))
      .Attr<std::string>("padding_algorithm", "EXPLICIT")
      .Attr<std::string>("data_format", kSpatialRank == 2 ? "NCHW" : "NCDHW")
      .Attr<bool>("global_pooling", false)
      .Attr<bool>("adaptive", false)
      .Attr<bool>("ceil_mode", false)
      .Attr<bool>("exclusive", true)
      .Output("Out").OfRank(kSpatialRank + 2)
      .Shape(PoolRule<kSpatialRank>);
}

template <int kSpatialRank>
void IndexedPool(OpBuilder& op) {
  op.With(PoolWindow<kSpatialRank>)
      .Only("pooling_type", "max")
      .Only("dilations", IntList(kSpatialRank, 1))
      .Output("Mask").OfType(DataType::kInt32)
      .Shape(IndexedPoolRule<kSpatialRank>)
      .Pir({.renamed = "kernel_size=ksize"});
}
// clang-format on

}  // namespace

PoolSpec::PoolSpec(const ExecutionContext& c)
    : PoolSpec(c, {c.GetInputDim("X"), IsChannelsLast(c.Attr<std::string_view>("data_format"))}) {
  if (c.Attr<std::string_view>("pooling_type") != "lp") return;
  norm = c.Attr<float>("norm_type");
  SCULL_ENFORCE_NE(norm, 0.0F, "norm_type");
  is_max = std::isinf(norm);
}

PoolSpec::PoolSpec(const ExecutionContext& c, const Image& input)
    : in(input),
      out(input),
      is_max(c.Attr<std::string_view>("pooling_type") == "max"),
      exclusive(c.Attr<bool>("exclusive")),
      adaptive(c.Attr<bool>("adaptive")) {
  SCULL_ENFORCE(in.pixels() > 0, "cannot pool images that have no pixels");
  const bool global = c.Attr<bool>("global_pooling");
  const Ints sizes = global ? Ints(in.size).last(in.spatial_rank) : c.Attr<Ints>("ksize");
  if (!global && !adaptive) {
    window = PlaceWindow(in, sizes, c.Attr<Ints>("strides"), c.Attr<Ints>("paddings"), {},
                         c.Attr<std::string_view>("padding_algorithm"));
    for (int axis = 0; axis < 3; ++axis) {
      out.size[axis] = CountStops(window[axis], in.size[axis], c.Attr<bool>("ceil_mode"));
    }
    return;
  }
  SCULL_ENFORCE_EQ(sizes.size(), in.spatial_rank, "length of ksize");
  bool is_even = true;
  for (int axis = in.first_axis(); axis < 3; ++axis) {
    const int64_t size = adaptive ? sizes[axis - in.first_axis()] : 1;
    SCULL_ENFORCE(size > 0 && size <= kLargestExtent, "the output would have size ", size);
    out.size[axis] = size;
    window[axis].size = window[axis].stride = in.size[axis] / size;
    is_even = is_even && in.size[axis] % size == 0;
  }
  adaptive = !is_even;
}

// clang-format off
SCULL_PURE_OP(pool2d, "The largest or mean value in each window of an image.")
    .With(PoolWindow<2>)
    .Attr<std::string>("pooling_type").OneOf({"max", "avg"})
    .Pir({.operands = "X, ksize"});

SCULL_PURE_OP(pool3d, "The largest or mean value in each window of a volume.")
    .With(PoolWindow<3>)
    .Attr<std::string>("pooling_type").OneOf({"max", "avg"})
    .Pir({.renamed = "kernel_size=ksize"});

SCULL_PURE_OP(max_pool2d_with_index, "The largest value in each window, and which pixel holds it.")
    .With(IndexedPool<2>);

SCULL_PURE_OP(max_pool3d_with_index, "The largest value in each window, and which voxel holds it.")
    .With(IndexedPool<3>);

SCULL_PURE_OP(lp_pool2d, "The norm of each window of an image.")
    .With(PoolWindow<2>)
    .Only("pooling_type", "lp")
    .Attr<float>("norm_type")
    .Pir({.operands = "X, ksize", .renamed = "kernel_size=ksize"});

SCULL_PURE_OP(unpool, "Puts each value at the pixel that Indices names, among zeros.")
    .With(Unpool<2>)
    .Pir({.operands = "X, Indices, output_size", .renamed = "padding=paddings"});

SCULL_PURE_OP(unpool3d, "Puts each value at the voxel that Indices names, among zeros.")
    .With(Unpool<3>)
    .Pir();
// clang-format on

}  // namespace scull
