#include "kernels/common/walk.h"
#include "ops/nn/window.h"

namespace scull {
namespace {

template <typename T, typename Context>
void TemporalShift(const Context& ctx, const DenseTensor& x, int64_t frames, float ratio,
                   std::string_view format, DenseTensor* out) {
  const Image image(x.dims(), IsChannelsLast(format));
  const int64_t frame = image.channels * image.pixels();
  const DDim strides{frames * frame, frame, image.channel_stride(), image.pixel_stride()};
  const auto move = [&](int64_t begin, int64_t end, int64_t from_frame, int64_t to_frame) {
    const int64_t first = begin * image.channel_stride();
    CopyStrided(ctx,
                {image.batch / frames, frames - from_frame - to_frame, end - begin, image.pixels()},
                x, {first + from_frame * frame, strides}, out, {first + to_frame * frame, strides});
  };
  const auto channels = static_cast<float>(image.channels);
  const int64_t shifted = std::min(static_cast<int64_t>(channels * 2 * ratio), image.channels);
  const auto later = static_cast<int64_t>(channels * ratio);
  Fill(ctx, out, 0);
  move(0, later, 0, 1);
  move(later, shifted, 1, 0);
  move(shifted, image.channels, 0, 0);
}

}  // namespace

SCULL_COMMON_KERNEL(pixel_shuffle, Along<PixelShuffleWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(pixel_unshuffle, Along<PixelUnshuffleWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(space_to_depth, Along<SpaceToDepthWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(channel_shuffle, Along<ChannelShuffleWalk>::Read, AnyType);
SCULL_COMMON_KERNEL(temporal_shift, TemporalShift, AnyType);

}  // namespace scull
