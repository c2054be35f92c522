#include "api/cli/pictures/recipe.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>

namespace scull::cli {
namespace {

struct Layout {
  Size size = {-1, -1};
  int64_t channels = -1;
  bool channels_last = false;
};

Layout LayoutOf(const TensorInfo& input) {
  if (!input.dims || input.dims->size() != 4) return {};
  const std::vector<int64_t>& dims = *input.dims;
  const auto counts_channels = [&](int axis) { return dims[axis] == 1 || dims[axis] == 3; };
  if (counts_channels(3) && !counts_channels(1)) return {{dims[1], dims[2]}, dims[3], true};
  return {{dims[2], dims[3]}, dims[1]};
}

Size Scaled(Size size, double ratio, double (*round)(double)) {
  const auto scale = [&](int64_t side) {
    return static_cast<int64_t>(std::clamp(round(static_cast<double>(side) * ratio), 1.0, 1e15));
  };
  return {scale(size.height), scale(size.width)};
}

}  // namespace

void Picture::Resize(Size to, Filter filter) { Resize(to, ZoomBetween(size(), to), filter); }

void Picture::Resize(Size to, Zoom by, Filter filter) {
  resized = to;
  zoom = {zoom.y * by.y, zoom.x * by.x};
  if (to == size()) return;
  image = Resampled(image, to, by, filter);
  steps += StrCat(", resized to ", to, " (", filter, ")");
}

void Picture::Crop(int64_t top, int64_t left, Size to) {
  SCULL_ENFORCE(to.height <= size().height && to.width <= size().width, "cannot crop a picture ",
                size(), " to ", to);
  if (to == size()) return;
  image = Window(image, top, left, to, {0});
  steps += StrCat(", cropped to ", to);
}

void Picture::Pad(Size to, const PerChannel& fill, int64_t top, int64_t left) {
  to = {std::max(to.height, size().height), std::max(to.width, size().width)};
  if (to == size()) return;
  image = Window(image, -top, -left, to, fill);
  steps += StrCat(", padded to ", to);
}

Step ResizeAsDeclared(const TensorInfo& input) {
  return [fixed = LayoutOf(input).size](Picture& picture) {
    picture.Resize({fixed.height > 0 ? fixed.height : picture.size().height,
                    fixed.width > 0 ? fixed.width : picture.size().width});
  };
}

bool TakesGray(const TensorInfo& input) { return LayoutOf(input).channels == 1; }

DenseTensor Prepare(Picture& picture, const Recipe& recipe, const TensorInfo& input) {
  Image& image = picture.image;
  picture.steps = recipe.channel_order;
  if (recipe.channel_order == "bgr") image = Mixed(image, {{0, 0, 1}, {0, 1, 0}, {1, 0, 0}});
  if (recipe.channel_order == "gray") image = Mixed(image, {kLumaOfRgb});
  for (const Step& step : recipe.before) step(picture);
  image = Normalized(image, recipe.pixel_scale, recipe.mean, recipe.deviation);
  picture.steps +=
      StrCat(", (pixel * ", recipe.pixel_scale, " - [", absl::StrJoin(recipe.mean, ", "), "]) / [",
             absl::StrJoin(recipe.deviation, ", "), "]");
  for (const Step& step : recipe.after) step(picture);
  if (!recipe.final_channels.empty()) image = Mixed(image, recipe.final_channels);
  if (!recipe.source.empty()) picture.steps += ", after " + recipe.source;
  const DenseTensor batch = image.ToBatch(LayoutOf(input).channels_last);
  const bool is_other_real = IsFloatingPoint(input.dtype) && input.dtype != batch.dtype();
  return is_other_real ? TransDataType(batch, input.dtype) : batch;
}

double Shorter(Size size) { return static_cast<double>(std::min(size.height, size.width)); }
double Longer(Size size) { return static_cast<double>(std::max(size.height, size.width)); }

Size ScaledDown(Size size, double ratio) { return Scaled(size, ratio, std::floor); }
Size ScaledNearest(Size size, double ratio) { return Scaled(size, ratio, std::nearbyint); }

Size RoundedUp(Size size, int64_t multiple) {
  const auto round = [&](int64_t side) { return (side + multiple - 1) / multiple * multiple; };
  return {round(size.height), round(size.width)};
}

double RatioToFit(Size size, Size box) {
  return std::min(Shorter(box) / Shorter(size), Longer(box) / Longer(size));
}

}  // namespace scull::cli
