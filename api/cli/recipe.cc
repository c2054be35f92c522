#include "api/cli/recipe.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>

#include "api/cli/picture.h"

namespace scull::cli {
namespace {

Size SizeOf(const DenseTensor& picture) { return {picture.dims()[2], picture.dims()[3]}; }
std::string InWords(Size size) { return StrCat(size.height, " high and ", size.width, " wide"); }

void CheckSize(Size size) {
  constexpr int64_t kLongestSide = 1 << 14;
  SCULL_ENFORCE(
      std::min(size.height, size.width) > 0 && std::max(size.height, size.width) <= kLongestSide,
      "cannot make a picture ", InWords(size), ": a side must be from 1 to ", kLongestSide);
}

double ForChannel(const std::vector<double>& values, int64_t channel, int64_t channels) {
  SCULL_ENFORCE(values.size() == 1 || std::ssize(values) == channels, "a picture of ", channels,
                " channels cannot take a mean or std of ", values.size(), " numbers");
  return values[values.size() == 1 ? 0 : channel];
}

DenseTensor InChannelOrder(const DenseTensor& rgb, const std::string& order) {
  if (order == "rgb") return rgb;
  if (order == "bgr") return Apply("flip", rgb, {{"axis", 1}});
  DenseTensor gray(DataType::kFloat32, {1, 1, rgb.dims()[2], rgb.dims()[3]});
  const int64_t plane = gray.numel();
  const auto* in = rgb.data<float>();
  auto* out = gray.mutable_data<float>();
  for (int64_t i = 0; i < plane; ++i) {
    out[i] = 0.299F * in[i] + 0.587F * in[plane + i] + 0.114F * in[2 * plane + i];
  }
  return gray;
}

// Takes the window of that size at the centre, and normalises it into the corner of a `padded` one.
DenseTensor Normalize(const DenseTensor& picture, Size window, Size padded, const Recipe& recipe) {
  const Size size = SizeOf(picture);
  SCULL_ENFORCE(window.height <= size.height && window.width <= size.width,
                "cannot crop a picture ", InWords(size), " to ", InWords(window));
  const int64_t channels = picture.dims()[1];
  DenseTensor result(DataType::kFloat32, {1, channels, padded.height, padded.width});
  auto* out = result.mutable_data<float>();
  std::fill_n(out, result.numel(), 0);
  const float* in = picture.data<float>() + (size.height - window.height) / 2 * size.width +
                    (size.width - window.width) / 2;
  for (int64_t c = 0; c < channels; ++c) {
    const double mean = ForChannel(recipe.mean, c, channels);
    const double deviation = ForChannel(recipe.deviation, c, channels);
    SCULL_ENFORCE(deviation != 0, "a std cannot be 0");
    for (int64_t y = 0; y < window.height; ++y) {
      for (int64_t x = 0; x < window.width; ++x) {
        const double pixel = in[(c * size.height + y) * size.width + x] * recipe.pixel_scale;
        out[(c * padded.height + y) * padded.width + x] =
            static_cast<float>((pixel - mean) / deviation);
      }
    }
  }
  return result;
}

}  // namespace

std::optional<double> ParseReal(const std::string& text) {
  const size_t slash = text.find('/');
  double above = 0;
  double below = 1;
  const bool is_number = absl::SimpleAtod(text.substr(0, slash), &above) &&
                         (slash == text.npos || absl::SimpleAtod(text.substr(slash + 1), &below));
  return is_number && std::isfinite(above / below) ? std::optional(above / below) : std::nullopt;
}

Recipe RecipeFor(const TensorInfo& input) {
  Recipe recipe;
  if (!input.dims || input.dims->size() != 4) return recipe;
  const std::vector<int64_t>& dims = *input.dims;
  const auto counts_channels = [&](int axis) { return dims[axis] == 1 || dims[axis] == 3; };
  recipe.channels_last = counts_channels(3) && !counts_channels(1);
  if (dims[recipe.channels_last ? 3 : 1] == 1) recipe.channel_order = "gray";
  const Size fixed = recipe.channels_last ? Size{dims[1], dims[2]} : Size{dims[2], dims[3]};
  recipe.resize = [fixed](Size size) {
    return Size{fixed.height > 0 ? fixed.height : size.height,
                fixed.width > 0 ? fixed.width : size.width};
  };
  return recipe;
}

Prepared Prepare(DenseTensor picture, const Recipe& recipe) {
  const Size original = SizeOf(picture);
  const Size resized = recipe.resize ? recipe.resize(original) : original;
  const Size window = recipe.crop.value_or(resized);
  const Size wanted = recipe.pad ? recipe.pad(window) : window;
  const Size padded{std::max(wanted.height, window.height), std::max(wanted.width, window.width)};
  for (const Size size : {resized, window, padded}) CheckSize(size);

  std::string steps = recipe.channel_order;
  picture = InChannelOrder(picture, recipe.channel_order);
  if (resized != original) {
    steps += ", resized to " + InWords(resized);
    picture = Apply(recipe.resize_op, picture,
                    {{"out_h", resized.height},
                     {"out_w", resized.width},
                     {"align_corners", false},
                     {"align_mode", 0}});
  }
  if (window != resized) steps += ", cropped to " + InWords(window);
  steps += StrCat(", (pixel * ", recipe.pixel_scale, " - [", absl::StrJoin(recipe.mean, ", "),
                  "]) / [", absl::StrJoin(recipe.deviation, ", "), "]");
  if (padded != window) steps += ", padded to " + InWords(padded);
  if (!recipe.source.empty()) steps += ", after " + recipe.source;
  picture = Normalize(picture, window, padded, recipe);
  if (recipe.channels_last) picture = Apply("transpose2", picture, {{"axis", {0, 2, 3, 1}}});
  return {picture, original, resized, steps};
}

}  // namespace scull::cli
