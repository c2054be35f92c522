// Ops that move the elements of images between channels, pixels and frames.

#include "ops/nn/window.h"
#include "ops/tensor/walk.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

Image ImageIn(const ExecutionContext& context) {
  SCULL_ENFORCE_EQ(context.GetInputDim("X").size(), 4, "rank of X");
  return {context.GetInputDim("X"), IsChannelsLast(context.Attr<std::string_view>("data_format"))};
}

DDim Resized(Image image, int64_t channels, int64_t height, int64_t width) {
  image.channels = channels;
  image.size = {1, height, width};
  return image.dims();
}

int64_t Divide(int64_t size, int64_t parts, const char* what) {
  SCULL_ENFORCE(size % parts == 0, what, " ", size, " is not a multiple of ", parts);
  return size / parts;
}

void UpgradeShuffleChannel(OpDesc& op) {
  if (op.type != "shuffle_channel") return;
  op.RenameAttr("group", "groups");
  op.attrs.erase("data_format");
}

void TemporalShiftShape(InferShapeContext& context) {
  Divide(ImageIn(context).batch, context.Attr<int>("seg_num"), "frame count");
  SCULL_ENFORCE_LE(context.Attr<float>("shift_ratio"), 0.5F, "shift_ratio");
  context.SetOutputDim("Out", context.GetInputDim("X"));
}

void ImageToImage(OpBuilder& op) {
  op.Input("X").Output("Out").OfRank(4).Pir();
  op.Attr<std::string>("data_format", "NCHW").OneOf({"NCHW", "NHWC", "AnyLayout"});
}

}  // namespace

Walk PixelShuffleWalk(const ExecutionContext& context) {
  const Image x = ImageIn(context);
  const auto r = context.Attr<int64_t>("upscale_factor");
  const int64_t c = Divide(x.channels, MultiplySizes(r, r), "channel count");
  const int64_t h = x.size[kHeight];
  const int64_t w = x.size[kWidth];
  Walk walk =
      Permuted(x.channels_last ? DDim{x.batch, h, w, c, r, r} : DDim{x.batch, c, r, r, h, w},
               {0, 1, 4, 2, 5, 3});
  walk.dims = Resized(x, c, MultiplySizes(h, r), MultiplySizes(w, r));
  return walk;
}

Walk PixelUnshuffleWalk(const ExecutionContext& context) {
  const Image x = ImageIn(context);
  const auto r = context.Attr<int64_t>("downscale_factor");
  const int64_t c = x.channels;
  const int64_t h = Divide(x.size[kHeight], r, "height");
  const int64_t w = Divide(x.size[kWidth], r, "width");
  Walk walk =
      Permuted(x.channels_last ? DDim{x.batch, h, r, w, r, c} : DDim{x.batch, c, h, r, w, r},
               {0, 1, 3, 5, 2, 4});
  walk.dims = Resized(x, DDim{c, r, r}.Product(), h, w);
  return walk;
}

// Darknet's `reorg` spreads channels over pixels, and then calls the result the opposite shape.
Walk SpaceToDepthWalk(const ExecutionContext& context) {
  const DDim& x = context.GetInputDim("X");
  SCULL_ENFORCE_EQ(x.size(), 4, "rank of X");
  const auto r = context.Attr<int64_t>("blocksize");
  const int64_t c = Divide(x[1], MultiplySizes(r, r), "channel count");
  Walk walk = Permuted({x[0], r, r, c, x[2], x[3]}, {0, 3, 4, 1, 5, 2});
  walk.dims = {x[0], DDim{x[1], r, r}.Product(), Divide(x[2], r, "height"),
               Divide(x[3], r, "width")};
  return walk;
}

Walk ChannelShuffleWalk(const ExecutionContext& context) {
  const Image x = ImageIn(context);
  const auto groups = context.Attr<int64_t>("groups");
  const int64_t members = Divide(x.channels, groups, "channel count");
  Walk walk = x.channels_last ? Permuted({x.batch, x.pixels(), groups, members}, {0, 1, 3, 2})
                              : Permuted({x.batch, groups, members, x.pixels()}, {0, 2, 1, 3});
  walk.dims = context.GetInputDim("X");
  return walk;
}

// clang-format off
SCULL_PURE_OP(pixel_shuffle, "Spreads groups of channels over squares of pixels.")
    .Attr<int>("upscale_factor", 1).GreaterThan(0)
    .With(ImageToImage)
    .Shape(ShapeOfWalk<PixelShuffleWalk>);

SCULL_PURE_OP(pixel_unshuffle, "Gathers squares of pixels into groups of channels.")
    .Attr<int>("downscale_factor", 1).GreaterThan(0)
    .With(ImageToImage)
    .Shape(ShapeOfWalk<PixelUnshuffleWalk>);

SCULL_PURE_OP(space_to_depth, "The shape of pixel_unshuffle, with the elements in YOLOv2's order.")
    .Input("X")
    .Attr<int64_t>("blocksize", 2).GreaterThan(1)
    .Output("Out").OfRank(4)
    .Shape(ShapeOfWalk<SpaceToDepthWalk>);

SCULL_PURE_OP(channel_shuffle, "Interleaves `groups` groups of channels.")
    .Attr<int>("groups", 1).GreaterThan(0)
    .With(ImageToImage)
    .Shape(ShapeOfWalk<ChannelShuffleWalk>)
    .Also("shuffle_channel")
    .Upgrade(UpgradeShuffleChannel)
    .Pir({.name = "shuffle_channel", .renamed = "group=groups"});

SCULL_PURE_OP(temporal_shift, "Moves some channels of a clip a frame later, and as many earlier.")
    .Attr<int>("seg_num").GreaterThan(0)
    .Attr<float>("shift_ratio", 0.25F).AtLeast(0)
    .With(ImageToImage)
    .Shape(TemporalShiftShape);
// clang-format on

}  // namespace scull
