#pragma once

// Pixels, and what can be done to them without interpolating.

#include <array>
#include <span>
#include <string>
#include <vector>

#include "framework/core/tensor.h"

namespace scull::cli {

inline constexpr int64_t kMostPixels = 1 << 28;

struct Size {
  int64_t height = 0;
  int64_t width = 0;
  friend bool operator==(const Size&, const Size&) = default;
};

std::string ToString(Size size);  // "3 high and 4 wide"

// Throws if a picture cannot be that small or that large.
void CheckSize(Size size);

// Rows of pixels, each with its channels side by side. The toolkits round to bytes after every step
// until they turn to floats, so an image is one or the other.
class Image {
 public:
  Image(Size size, int64_t channels, DataType dtype);

  Size size() const { return {pixels_.dims()[0], pixels_.dims()[1]}; }
  int64_t channels() const { return pixels_.dims()[2]; }
  DataType dtype() const { return pixels_.dtype(); }
  bool is_bytes() const { return dtype() == DataType::kUInt8; }
  uint8_t* bytes() { return pixels_.data<uint8_t>(); }

  std::vector<double> Row(int64_t y) const;
  void SetRow(int64_t y, std::span<const double> row);  // bytes are rounded and clamped

  Image As(DataType dtype) const;  // floats become bytes as in NumPy, without their fractions
  // [1, channels, height, width], or [1, height, width, channels].
  DenseTensor ToBatch(bool channels_last) const;

 private:
  DenseTensor pixels_;
};

// One number for all channels, or one for each.
using PerChannel = std::vector<double>;

// Makes each channel as a weighted sum of the three that `image` has.
using Mix = std::array<double, 3>;
Image Mixed(const Image& image, const std::vector<Mix>& channels);
inline constexpr Mix kLumaOfRgb = {9798 / 32768.0, 19235 / 32768.0, 3735 / 32768.0};  // OpenCV's

// (pixel * scale - mean) / deviation, as floats.
Image Normalized(const Image& image, double scale, const PerChannel& mean,
                 const PerChannel& deviation);

// The part of that size from (top, left) on. What lies outside the image is `fill`.
Image Window(const Image& image, int64_t top, int64_t left, Size size, const PerChannel& fill);

}  // namespace scull::cli
