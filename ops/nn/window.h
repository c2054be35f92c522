#pragma once

// The geometry that convolution, pooling and resampling share. These are plain values, so a device
// functor can capture them.

#include <array>
#include <cstdint>
#include <string_view>

#include "framework/registry/execution_context.h"

namespace scull {

// Every image has these three axes. Those that its tensor lacks come first and have size 1.
enum SpatialAxis { kDepth, kHeight, kWidth };

// No size, stride or padding may exceed this, so that products of two cannot overflow.
inline constexpr int64_t kLargestExtent = (int64_t{1} << 31) - 1;

// A tensor of rank 3 to 5 seen as a batch of images.
struct SCULL_API Image {
  Image() = default;
  Image(const DDim& dims, bool is_channels_last);

  DDim dims() const;
  constexpr int first_axis() const { return 3 - spatial_rank; }
  constexpr int64_t pixels() const { return size[kDepth] * size[kHeight] * size[kWidth]; }
  // The distance between neighbours in a row, and between the channels of a pixel.
  constexpr int64_t pixel_stride() const { return channels_last ? channels : 1; }
  constexpr int64_t channel_stride() const { return channels_last ? 1 : pixels(); }
  constexpr int64_t Offset(int64_t n, int64_t c, int64_t z = 0, int64_t y = 0,
                           int64_t x = 0) const {
    const int64_t pixel = (z * size[kHeight] + y) * size[kWidth] + x;
    return n * channels * pixels() + c * channel_stride() + pixel * pixel_stride();
  }

  int64_t batch = 1;
  int64_t channels = 1;
  std::array<int64_t, 3> size{1, 1, 1};
  int spatial_rank = 2;
  bool channels_last = false;
};

// Reads a `data_format` or `data_layout`: NCHW, NHWC, their 1-d and 3-d forms, or AnyLayout.
SCULL_API bool IsChannelsLast(std::string_view format);

// How a window slides along one axis.
struct WindowAxis {
  constexpr int64_t extent() const { return dilation * (size - 1) + 1; }
  // Where the window starts at its i-th stop.
  constexpr int64_t Start(int64_t i) const { return i * stride - pad_before; }

  int64_t size = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;
};

using SlidingWindow = std::array<WindowAxis, 3>;  // by SpatialAxis

// Checks the window's lists, which have a value for each axis of `image`'s tensor, and applies the
// padding algorithm. `paddings` may have two values an axis, and `dilations` may be empty.
SlidingWindow PlaceWindow(const Image& image, Ints sizes, Ints strides, Ints paddings,
                          Ints dilations, std::string_view padding_algorithm);

// The number of stops along an axis of this length.
int64_t CountStops(const WindowAxis& axis, int64_t length, bool ceil_mode = false);

}  // namespace scull
