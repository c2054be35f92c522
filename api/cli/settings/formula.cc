// PaddleOCR's steps for reading formulas, which cut the picture down to its ink.

#include <cmath>
#include <numeric>

#include "api/cli/settings/toolkits.h"

namespace scull::cli {
namespace {

// Stretched so that the darkest pixel is 0 and the lightest 255.
struct Levels {
  explicit Levels(const Image& image)
      : gray(Mixed(image, {{19595 / 65536.0, 38470 / 65536.0, 7471 / 65536.0}})) {  // as Pillow
    const std::span pixels(gray.bytes(), gray.size().height * gray.size().width);
    const auto [least, most] = std::ranges::minmax(pixels);
    darkest = least;
    range = most - least;
    mean =
        Of(std::accumulate(pixels.begin(), pixels.end(), 0.0) / static_cast<double>(pixels.size()));
  }

  double Of(double pixel) const { return range == 0 ? 255 : (pixel - darkest) / range * 255; }

  Image gray;
  double darkest;
  double range;
  double mean;
};

void CropToInk(Picture& picture, const Levels& levels, const std::function<bool(double)>& is_ink) {
  Size first = picture.size();
  Size end;
  for (int64_t y = 0; y < picture.size().height; ++y) {
    const std::vector<double> row = levels.gray.Row(y);
    for (int64_t x = 0; x < std::ssize(row); ++x) {
      if (!is_ink(levels.Of(row[x]))) continue;
      first = {std::min(first.height, y), std::min(first.width, x)};
      end = {y + 1, std::max(end.width, x + 1)};
    }
  }
  if (end == Size{}) return;
  picture.Crop(first.height, first.width, {end.height - first.height, end.width - first.width});
}

// The size of Pillow's `thumbnail`: the one within `box` whose proportions are closest.
Size ThumbnailSize(Size size, Size box) {
  const auto aspect = [](Size s) {
    return static_cast<double>(s.width) / static_cast<double>(s.height);
  };
  const auto error = [&](Size s) { return std::abs(aspect(s) - aspect(size)); };
  const bool fits_height = aspect(box) >= aspect(size);
  const Size less =
      fits_height ? Size{box.height, std::max<int64_t>(box.height * size.width / size.height, 1)}
                  : Size{std::max<int64_t>(box.width * size.height / size.width, 1), box.width};
  const Size more{less.height + (fits_height ? 0 : 1), less.width + (fits_height ? 1 : 0)};
  return error(more) < error(less) ? more : less;
}

void CentreInBox(Picture& picture, Size box) {
  CropToInk(picture, Levels(picture.image), [](double level) { return level < 200; });
  const Size ink = picture.size();
  const int64_t side = std::min(box.height, box.width);
  const int64_t shorter = std::min(ink.height, ink.width);
  picture.Resize({ink.height * side / shorter, ink.width * side / shorter}, Filter::kPillowLinear);
  if (picture.size().height > box.height || picture.size().width > box.width) {
    picture.image = Thumbnail(picture.image, ThumbnailSize(picture.size(), box));
    picture.steps += StrCat(", shrunk to ", picture.size());
  }
  const auto [height, width] = picture.size();
  picture.Pad(box, {0}, (box.height - height) / 2, (box.width - width) / 2);
}

// A picture whose size is out of bounds is also made black on white.
void FitBetween(Picture& picture, Size least, Size most) {
  const auto is_within = [](Size a, Size b) { return a.height <= b.height && a.width <= b.width; };
  if (is_within(least, picture.size()) && is_within(picture.size(), most)) return;
  const Levels levels(picture.image);
  const bool is_light = levels.mean > 128;
  for (int64_t y = 0; y < picture.size().height; ++y) {
    std::vector<double> row;
    for (const double pixel : levels.gray.Row(y)) {
      row.insert(row.end(), 3, std::floor(is_light ? levels.Of(pixel) : 255 - levels.Of(pixel)));
    }
    picture.image.SetRow(y, row);
  }
  CropToInk(picture, levels, [&](double level) { return is_light ? level < 128 : level > 128; });
  picture.Pad(RoundedUp(picture.size(), 32), {255});
  if (!is_within(picture.size(), most)) {
    const Zoom excess = ZoomBetween(most, picture.size());
    const auto shrunk = [by = std::max(excess.y, excess.x)](int64_t side) {  // as Python's //
      const auto length = static_cast<double>(side);
      return std::max<int64_t>(std::llround((length - std::fmod(length, by)) / by), 1);
    };
    picture.Resize({shrunk(picture.size().height), shrunk(picture.size().width)},
                   Filter::kPillowLinear);
  }
  picture.Pad(least, {255});
}

// With the weights for BGR, whichever order the picture is in.
void ToGray(Picture& picture) {
  constexpr Mix kLuma = {kLumaOfRgb[2], kLumaOfRgb[1], kLumaOfRgb[0]};
  picture.image = Mixed(picture.image, {kLuma, kLuma, kLuma});
  picture.steps += ", made gray";
}

}  // namespace

bool AddFormulaStep(const std::string& step, Keys& keys, Draft& draft) {
  if (step == "UniMERNetImgDecode") {
    keys.Assume("random_padding", "false");
    draft.Add([box = keys.HeightFirst("input_size")](Picture& p) { CentreInBox(p, box); });
  } else if (step == "MinMaxResize") {
    draft.Add([least = keys.WidthFirst("min_dimensions", Size{32, 32}),
               most = keys.WidthFirst("max_dimensions", Size{192, 672})](Picture& picture) {
      FitBetween(picture, least, most);
    });
  } else if (step == "LatexTestTransform") {
    draft.Add(ToGray);
  } else if (step == "UniMERNetTestTransform") {
    draft.Normalize(1.0 / 255, {0.7931}, {0.1738});
    draft.Add(ToGray);
  } else if (step == "LatexImageFormat" || step == "UniMERNetImageFormat") {
    draft.Add([multiple = step == "LatexImageFormat" ? 16 : 32](Picture& picture) {
      picture.Pad(RoundedUp(picture.size(), multiple), {1});
    });
    draft.recipe.final_channels = {{1, 0, 0}};
  } else {
    return false;
  }
  return true;
}

}  // namespace scull::cli
