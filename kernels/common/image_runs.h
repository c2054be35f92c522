#pragma once

#include "kernels/common/place.h"
#include "ops/nn/window.h"

namespace scull {

// The pixels [begin, end) of one row of one channel.
struct ImageRun {
  int64_t n, channel, z, y, begin, end;
};

template <typename Functor>
struct AtEachRun {
  SCULL_DEVICE void operator()(int64_t i) const {
    if (!kIsCpu<PlaceContext> && image.channels_last) {
      // Neighbouring threads should touch neighbouring elements, so they take a channel each.
      const int64_t per_plane = image.pixels() / length;
      const int64_t run = i / image.channels;
      i = (run / per_plane * image.channels + i % image.channels) * per_plane + run % per_plane;
    }
    const int64_t runs = image.size[kWidth] / length;
    const int64_t begin = i % runs * length;
    const int64_t row = i / runs;
    const int64_t slice = row / image.size[kHeight];
    const int64_t plane = slice / image.size[kDepth];
    functor(ImageRun{plane / image.channels, plane % image.channels, slice % image.size[kDepth],
                     row % image.size[kHeight], begin, begin + length});
  }
  Image image;
  int64_t length;
  Functor functor;
};

// Calls `functor(run)` on runs that cover the image. A core takes whole rows, which it can
// vectorise, and a GPU's thread takes one pixel. `cost` is that of one element.
template <typename Context, typename Functor>
void LaunchRuns(const Context& ctx, const Image& image, double cost, const Functor& functor) {
  const int64_t length = kIsCpu<Context> ? image.size[kWidth] : 1;
  ctx.Launch(image.dims().Product() / length, AtEachRun<Functor>{image, length, functor},
             cost * static_cast<double>(length));
}

}  // namespace scull
