#include "api/cli/pictures/resample.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>

namespace scull::cli {
namespace {

using enum Filter;

// Every filter here works along one axis at a time, and makes a pixel as a weighted sum.
struct Tap {
  int64_t index;
  double weight;
};
using Taps = std::vector<Tap>;  // in rising order of index
using TapsAt = std::function<Taps(double position)>;

struct Axis {
  int64_t length;  // in the source
  double zoom;

  // Pillow divides the lengths, and the last bit of that settles ties.
  double PillowStep() const {
    const double result = static_cast<double>(length) * zoom;
    const bool is_whole = std::abs(result - std::round(result)) < 1e-6;
    return static_cast<double>(length) / (is_whole ? std::round(result) : result);
  }

  Tap At(double index, double weight) const {
    return {static_cast<int64_t>(std::clamp(index, 0.0, static_cast<double>(length - 1))), weight};
  }
};

double Sinc(double x) {
  return x == 0 ? 1 : std::sin(x * std::numbers::pi) / (x * std::numbers::pi);
}

double Cubic(double x, double a) {
  return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : (((x - 5) * x + 8) * x - 4) * a;
}

double Radius(Filter filter) {
  if (filter == kLanczos) return 4;
  if (filter == kPillowLanczos) return 3;
  if (filter == kCubic || filter == kPillowCubic) return 2;
  return filter == kPillowBox ? 0.5 : 1;
}

double Weight(Filter filter, double offset) {
  if (filter == kPillowBox) return offset > -0.5 && offset <= 0.5 ? 1 : 0;
  const double x = std::abs(offset);
  if (x >= Radius(filter)) return 0;
  if (filter == kCubic) return Cubic(x, -0.75);
  if (filter == kPillowCubic) return Cubic(x, -0.5);
  if (filter == kLanczos || filter == kPillowLanczos) return Sinc(x) * Sinc(x / Radius(filter));
  if (filter == kPillowHamming) return Sinc(x) * (0.54 + 0.46 * std::cos(x * std::numbers::pi));
  return 1 - x;
}

// Makes the weights add up to 1. For bytes, both libraries then round them to whole `parts`.
Taps Balanced(Taps taps, double parts = 0) {
  double sum = 0;
  for (const Tap& tap : taps) sum += tap.weight;
  for (Tap& tap : taps) {
    tap.weight = parts == 0 ? tap.weight / sum : std::nearbyint(tap.weight / sum * parts) / parts;
  }
  return taps;
}

// Pillow leaves out what lies beyond the edge.
Taps PillowTaps(Axis axis, double position, Filter filter) {
  const double step = axis.PillowStep();
  const double widening = std::max(step, 1.0);
  const double centre = (position + 0.5) * step;
  const double reach = Radius(filter) * widening;
  const int64_t end = std::min<int64_t>(std::llround(centre + reach), axis.length);
  Taps taps;
  for (auto i = std::max<int64_t>(std::llround(centre - reach), 0); i < end; ++i) {
    taps.push_back({i, Weight(filter, (static_cast<double>(i) - centre + 0.5) * (1 / widening))});
  }
  return Balanced(taps, 1 << 22);
}

// OpenCV repeats the edge.
Taps OpenCvTaps(Axis axis, double position, Filter filter, double parts) {
  const double step = 1 / axis.zoom;
  double centre = static_cast<float>((position + 0.5) * step - 0.5);
  if (filter == kArea) {  // as it enlarges: only a pixel that straddles two is a blend
    const double first = std::floor(position * step);
    const double spill = static_cast<float>(position + 1 - (first + 1) * axis.zoom);
    centre = first + (spill <= 0 ? 0 : spill - std::floor(spill));
  }
  Taps taps;
  const int radius = static_cast<int>(Radius(filter));
  for (int i = 1 - radius; i <= radius; ++i) {
    const double index = std::floor(centre) + i;
    taps.push_back(axis.At(index, Weight(filter, index - centre)));
  }
  return Balanced(taps, parts);
}

// The mean of all that a pixel covers.
Taps AreaTaps(Axis axis, double position) {
  const double start = position / axis.zoom;
  const double end = std::min((position + 1) / axis.zoom, static_cast<double>(axis.length));
  Taps taps;
  for (auto i = static_cast<int64_t>(start); static_cast<double>(i) < end; ++i) {
    const auto edge = static_cast<double>(i);
    taps.push_back({i, std::min(edge + 1, end) - std::max(edge, start)});
  }
  return Balanced(taps);
}

// Positions must be asked for in order.
TapsAt TapsFor(Axis axis, Filter filter, bool shrinks, bool is_bytes) {
  const double step = filter == kPillowNearest ? axis.PillowStep() : 1 / axis.zoom;
  if (filter == kNearest) return [=](double at) { return Taps{axis.At(at * step, 1)}; };
  if (filter == kPillowNearest) {
    // Pillow adds up its steps, and the rounding of that sum settles ties.
    return [=, next = step / 2](double) mutable {
      return Taps{axis.At(std::exchange(next, next + step), 1)};
    };
  }
  if (filter > kPillowNearest) return [=](double at) { return PillowTaps(axis, at, filter); };
  if (filter == kArea && shrinks) return [=](double at) { return AreaTaps(axis, at); };
  return [=](double at) { return OpenCvTaps(axis, at, filter, is_bytes ? 1 << 11 : 0); };
}

// What is lost from bytes between the two axes.
enum class Rounding { kNone, kToBytes, kOpenCvLinear };

std::vector<double> Across(const std::vector<double>& in, const std::vector<Taps>& columns,
                           int64_t channels, Rounding rounding) {
  std::vector<double> row(columns.size() * channels);
  double* out = row.data();
  for (const Taps& taps : columns) {
    for (int64_t c = 0; c < channels; ++c) {
      double sum = 0;
      for (const Tap& tap : taps) sum += tap.weight * in[tap.index * channels + c];
      if (rounding == Rounding::kToBytes) sum = std::clamp(std::floor(sum + 0.5), 0.0, 255.0);
      *out++ = rounding == Rounding::kOpenCvLinear ? std::floor(sum * 128) / 128 : sum;
    }
  }
  return row;
}

Image Filtered(const Image& image, Size size, const TapsAt& down, const TapsAt& across,
               Rounding rounding = Rounding::kNone) {
  Image result(size, image.channels(), image.dtype());
  std::vector<Taps> columns(size.width);
  for (int64_t x = 0; x < size.width; ++x) columns[x] = across(static_cast<double>(x));
  std::map<int64_t, std::vector<double>> recent;  // rows of the source, filtered across
  for (int64_t y = 0; y < size.height; ++y) {
    std::vector<double> sums(size.width * image.channels());
    const Taps taps = down(static_cast<double>(y));
    if (!taps.empty()) recent.erase(recent.begin(), recent.lower_bound(taps.front().index));
    for (const auto [index, weight] : taps) {
      std::vector<double>& row = recent[index];
      if (row.empty()) row = Across(image.Row(index), columns, image.channels(), rounding);
      for (size_t i = 0; i < sums.size(); ++i) {
        const double term = weight * row[i];
        sums[i] += rounding == Rounding::kOpenCvLinear ? std::floor(term * 4) / 4 : term;
      }
    }
    result.SetRow(y, sums);
  }
  return result;
}

}  // namespace

const char* ToString(Filter filter) {
  constexpr const char* kNames[] = {
      "nearest",          "bilinear",         "bicubic",          "area",
      "Lanczos",          "Pillow's nearest", "Pillow's Lanczos", "Pillow's bilinear",
      "Pillow's bicubic", "Pillow's box",     "Pillow's Hamming"};
  return kNames[static_cast<int>(filter)];
}

Zoom ZoomBetween(Size from, Size to) {
  return {static_cast<double>(to.height) / static_cast<double>(from.height),
          static_cast<double>(to.width) / static_cast<double>(from.width)};
}

Image Resampled(const Image& image, Size size, Zoom zoom, Filter filter) {
  const bool shrinks = zoom.y <= 1 && zoom.x <= 1;
  const bool is_linear = filter == kLinear || (filter == kArea && !shrinks);
  const Rounding rounding = !image.is_bytes()          ? Rounding::kNone
                            : filter >= kPillowNearest ? Rounding::kToBytes
                            : is_linear                ? Rounding::kOpenCvLinear
                                                       : Rounding::kNone;
  const auto [height, width] = image.size();
  const TapsAt down = TapsFor({height, zoom.y}, filter, shrinks, image.is_bytes());
  const TapsAt across = TapsFor({width, zoom.x}, filter, shrinks, image.is_bytes());
  // Pillow, as of version 13, goes down first where that saves much work.
  if (rounding == Rounding::kToBytes &&
      height - size.height > std::max<int64_t>(2 * (width - size.width), 0)) {
    const TapsAt same = [](double at) { return Taps{{static_cast<int64_t>(at), 1}}; };
    return Filtered(Filtered(image, {size.height, width}, down, same), size, same, across);
  }
  return Filtered(image, size, down, across, rounding);
}

Image Thumbnail(const Image& image, Size size) {
  const auto [height, width] = image.size();
  CheckSize(size);
  const Size block{std::max<int64_t>(height / size.height / 2, 1),
                   std::max<int64_t>(width / size.width / 2, 1)};
  const Size blocks{(height - 1) / block.height + 1, (width - 1) / block.width + 1};
  const Zoom first = ZoomBetween(block, {1, 1});
  const Zoom whole = ZoomBetween(image.size(), size);
  return Resampled(Resampled(image, blocks, first, kArea), size,
                   {whole.y / first.y, whole.x / first.x}, kPillowCubic);
}

Image Warped(const Image& image, Size size, Zoom zoom, double top, double left) {
  // OpenCV finds a place in 1024ths of a pixel, and rounds it to 32nds.
  const auto taps_near = [](int64_t length, double place) {
    const double centre = std::floor((place + 16) / 32) / 32;
    Taps taps;
    for (const double index : {std::floor(centre), std::floor(centre) + 1}) {
      if (index < 0 || index >= static_cast<double>(length)) continue;
      taps.push_back({static_cast<int64_t>(index), 1 - std::abs(index - centre)});
    }
    return taps;
  };
  const auto fixed = [](double place) { return std::nearbyint(place * 1024); };
  return Filtered(
      image, size,
      [&](double y) { return taps_near(image.size().height, fixed((y - top) / zoom.y)); },
      [&](double x) {
        return taps_near(image.size().width, fixed(x / zoom.x) + fixed(-left / zoom.x));
      });
}

}  // namespace scull::cli
