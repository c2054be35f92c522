#pragma once

// Resizing as OpenCV and Pillow do it. A model sees the difference: Pillow widens its filter to
// shrink a picture and OpenCV does not, and each has its own cubic and its own rounding.

#include <cstdint>

#include "api/cli/pictures/image.h"

namespace scull::cli {

enum class Filter {
  // OpenCV's, in the order that it numbers them.
  kNearest,
  kLinear,
  kCubic,
  kArea,
  kLanczos,
  // Pillow's, likewise.
  kPillowNearest,
  kPillowLanczos,
  kPillowLinear,
  kPillowCubic,
  kPillowBox,
  kPillowHamming,
};

const char* ToString(Filter filter);

// Pixels of the result for each pixel of the source.
struct Zoom {
  double y = 1;
  double x = 1;
};
Zoom ZoomBetween(Size from, Size to);

// `zoom` need not be the exact ratio of the sizes, since a size is rounded.
Image Resampled(const Image& image, Size size, Zoom zoom, Filter filter);

// Pillow's `thumbnail`, which first averages whole blocks of pixels if it has far to shrink.
Image Thumbnail(const Image& image, Size size);

// OpenCV's `warpAffine` without rotation: the source's (0, 0) lands on (top, left), on black.
Image Warped(const Image& image, Size size, Zoom zoom, double top, double left);

}  // namespace scull::cli
