#include "api/cli/pictures/image.h"

#include <algorithm>

#include "framework/core/error.h"

namespace scull::cli {
namespace {

// A value for each element of a row.
std::vector<double> AlongRow(const PerChannel& values, int64_t width, int64_t channels) {
  SCULL_ENFORCE(values.size() == 1 || std::ssize(values) == channels, "a picture of ", channels,
                " channels cannot take a mean, std or fill of ", values.size(), " numbers");
  std::vector<double> row(width * channels);
  for (size_t i = 0; i < row.size(); ++i) row[i] = values[i % values.size()];
  return row;
}

}  // namespace

std::string ToString(Size size) { return StrCat(size.height, " high and ", size.width, " wide"); }

void CheckSize(Size size) {
  constexpr int64_t kLongestSide = 1 << 20;
  const auto [shorter, longer] = std::minmax(size.height, size.width);
  SCULL_ENFORCE(shorter > 0 && longer <= kLongestSide && shorter * longer <= kMostPixels,
                "cannot make a picture ", size, ": a side must be from 1 to ", kLongestSide,
                ", and the whole at most ", kMostPixels, " pixels");
}

Image::Image(Size size, int64_t channels, DataType dtype) {
  CheckSize(size);
  pixels_.Resize({size.height, size.width, channels}).mutable_data(CPUPlace(), dtype);
}

std::vector<double> Image::Row(int64_t y) const {
  const int64_t length = size().width * channels();
  const auto row = [&](const auto* first) {
    return std::vector<double>(first + y * length, first + (y + 1) * length);
  };
  return is_bytes() ? row(pixels_.data<uint8_t>()) : row(pixels_.data<float>());
}

void Image::SetRow(int64_t y, std::span<const double> row) {
  const int64_t start = y * std::ssize(row);
  if (is_bytes()) {
    std::ranges::transform(row, bytes() + start, [](double value) {
      return static_cast<uint8_t>(std::clamp(value + 0.5, 0.0, 255.0));
    });
  } else {
    std::ranges::copy(row, pixels_.data<float>() + start);
  }
}

Image Image::As(DataType dtype) const {
  Image converted = *this;
  converted.pixels_ = TransDataType(pixels_, dtype);
  return converted;
}

DenseTensor Image::ToBatch(bool channels_last) const {
  const auto [height, width] = size();
  const int64_t count = channels();
  if (channels_last) return DenseTensor(pixels_).Resize({1, height, width, count});
  DenseTensor batch;
  auto* out = batch.mutable_data<float>({1, count, height, width});
  const auto* in = pixels_.data<float>();
  for (int64_t c = 0; c < count; ++c) {
    for (int64_t i = 0; i < height * width; ++i) *out++ = in[i * count + c];
  }
  return batch;
}

Image Mixed(const Image& image, const std::vector<Mix>& channels) {
  SCULL_ENFORCE(image.channels() == 3, "these settings need a picture in colour, not in gray");
  Image mixed(image.size(), std::ssize(channels), image.dtype());
  std::vector<double> out(image.size().width * channels.size());
  for (int64_t y = 0; y < image.size().height; ++y) {
    const std::vector<double> in = image.Row(y);
    auto next = out.begin();
    for (size_t i = 0; i < in.size(); i += 3) {
      for (const auto& [a, b, c] : channels) *next++ = a * in[i] + b * in[i + 1] + c * in[i + 2];
    }
    mixed.SetRow(y, out);
  }
  return mixed;
}

Image Normalized(const Image& image, double scale, const PerChannel& mean,
                 const PerChannel& deviation) {
  SCULL_ENFORCE(std::ranges::count(deviation, 0.0) == 0, "a std cannot be 0");
  const auto [height, width] = image.size();
  const std::vector<double> means = AlongRow(mean, width, image.channels());
  const std::vector<double> deviations = AlongRow(deviation, width, image.channels());
  Image normalized(image.size(), image.channels(), DataType::kFloat32);
  for (int64_t y = 0; y < height; ++y) {
    std::vector<double> row = image.Row(y);
    for (size_t i = 0; i < row.size(); ++i) row[i] = (row[i] * scale - means[i]) / deviations[i];
    normalized.SetRow(y, row);
  }
  return normalized;
}

Image Window(const Image& image, int64_t top, int64_t left, Size size, const PerChannel& fill) {
  const int64_t channels = image.channels();
  Image window(size, channels, image.dtype());
  const std::vector<double> empty = AlongRow(fill, size.width, channels);
  const int64_t first = std::max<int64_t>(left, 0);
  const int64_t count = std::min(left + size.width, image.size().width) - first;
  for (int64_t y = 0; y < size.height; ++y) {
    std::vector<double> row = empty;
    if (top + y >= 0 && top + y < image.size().height && count > 0) {
      const std::vector<double> in = image.Row(top + y);
      std::copy_n(&in[first * channels], count * channels, &row[(first - left) * channels]);
    }
    window.SetRow(y, row);
  }
  return window;
}

}  // namespace scull::cli
