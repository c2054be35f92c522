// PaddleSeg's steps, with those of its matting models.

#include <cmath>

#include "api/cli/settings/toolkits.h"

namespace scull::cli {
namespace {

void ResizeScene(Keys& keys, Draft& draft) {
  // PaddleX has other defaults for segmenting, but not for its model that finds anomalies.
  const bool fits = draft.is_paddlex() && draft.paddlex_model != "STFPM";
  const bool keeps_ratio = keys.Flag("keep_ratio", fits);
  const int64_t multiple = std::max<int64_t>(keys.Integer("size_divisor", fits ? 32 : 1), 1);
  const Filter filter = FilterIn(keys, "interp", false, Filter::kLinear);
  if (keys.Reals("target_size", PerChannel{fits ? -1.0 : 512.0})[0] == -1) return;
  const Size target = keys.WidthFirst("target_size", Size{512, 512});
  draft.AddResize(
      [=](Size s) {
        if (!keeps_ratio) return RoundedUp(target, multiple);
        return RoundedUp(ScaledNearest(s, RatioToFit(s, target)), multiple);
      },
      filter);
}

// Scales the picture until the side that `measure` gives lies between two lengths.
void Limit(Draft& draft, double (*measure)(Size), int64_t least, int64_t most) {
  SCULL_ENFORCE(least <= most, "the least length is above the greatest");
  draft.AddResize([=](Size s) {
    return ScaledNearest(
        s,
        std::clamp(measure(s), static_cast<double>(least), static_cast<double>(most)) / measure(s));
  });
}

void ResizeByShort(Keys& keys, Draft& draft) {
  draft.AddResize([wanted = static_cast<double>(keys.Length("short_size")),
                   most = keys.Real("max_size", INFINITY)](Size s) {
    const bool is_too_long = wanted / Shorter(s) * Longer(s) > most;
    const double side = is_too_long ? std::floor(most / Longer(s) * Shorter(s)) : wanted;
    return ScaledNearest(s, side / Shorter(s));
  });
}

PerChannel FillIn(Keys& keys) {
  keys.Ignore({"label_padding_value"});
  return keys.Reals("im_padding_value", PerChannel{127.5});
}

void AddPadding(Keys& keys, Draft& draft, const std::function<Size(Size)>& choose) {
  draft.Add(
      [=, fill = FillIn(keys)](Picture& picture) { picture.Pad(choose(picture.size()), fill); });
}

// Centres the picture in a square, and stretches that.
void ScalePadding(Keys& keys, Draft& draft) {
  draft.Add([fill = FillIn(keys)](Picture& picture) {
    const auto [height, width] = picture.size();
    const int64_t side = std::max(height, width);
    picture.Pad({side, side}, fill, (side - height) / 2, (side - width) / 2);
    picture.image = picture.image.As(DataType::kUInt8);
  });
  draft.AddResize([size = keys.WidthFirst("target_size", Size{512, 512})](Size) { return size; },
                  Filter::kCubic);
}

void PaddingByAspectRatio(Keys& keys, Draft& draft) {
  const double aspect = keys.Real("aspect_ratio", 1);
  SCULL_ENFORCE(aspect > 0, "aspect_ratio must be above 0");
  AddPadding(keys, draft, [=](Size s) {
    const double height = std::min(static_cast<double>(s.width) / aspect, 1e15);
    return Size{static_cast<int64_t>(height), ScaledDown(s, aspect).height};
  });
}

}  // namespace

bool AddSegmentationStep(const std::string& step, Keys& keys, Draft& draft) {
  constexpr int64_t kAny = INT32_MAX;
  if (step == "Normalize") {
    draft.Normalize(1.0 / 255, keys.Reals("mean", PerChannel{0.5}),
                    keys.Reals("std", PerChannel{0.5}));
  } else if (step == "Resize") {
    ResizeScene(keys, draft);
  } else if (step == "ResizeByLong") {
    Limit(draft, Longer, keys.Length("long_size"), keys.Length("long_size"));
  } else if (step == "ResizeByShort") {
    ResizeByShort(keys, draft);
  } else if (step == "LimitLong") {
    Limit(draft, Longer, keys.Length("min_long", 1), keys.Length("max_long", kAny));
  } else if (step == "LimitShort") {
    Limit(draft, Shorter, keys.Length("min_short", 1), keys.Length("max_short", kAny));
  } else if (step == "ResizeToIntMult") {
    draft.AddResize([multiple = keys.Length("mult_int", 32)](Size s) {
      return Size{s.height / multiple * multiple, s.width / multiple * multiple};
    });
  } else if (step == "Padding") {
    AddPadding(keys, draft, [size = keys.WidthFirst("target_size")](Size) { return size; });
  } else if (step == "PaddingByAspectRatio") {
    PaddingByAspectRatio(keys, draft);
  } else if (step == "ScalePadding") {
    ScalePadding(keys, draft);
  } else if (step == "LoadImages") {
    if (!keys.Flag("to_rgb", true)) draft.SwapRedAndBlue();
  } else {
    return false;
  }
  return true;
}

}  // namespace scull::cli
