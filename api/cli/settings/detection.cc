// PaddleDetection's steps, as its deployment script takes them.

#include <cmath>

#include "api/cli/settings/toolkits.h"

namespace scull::cli {
namespace {

// The sides of `size`, for arithmetic in reals.
std::pair<double, double> Sides(Size size) { return {size.height, size.width}; }

void Resize(Keys& keys, Draft& draft) {
  const bool is_paddlex = draft.is_paddlex();
  const bool is_pillow = !keys.Flag("use_cv2", true);
  const Filter filter =
      FilterIn(keys, "interp", is_pillow, is_paddlex ? Filter::kCubic : Filter::kLinear);
  const Size target = keys.HeightFirst("target_size");
  // Before version 2, `max_size` stood for `keep_ratio`, and a fixed `image_shape` for padding.
  const bool is_old = keys.Has("max_size");
  const int64_t most = keys.Integer("max_size", 0);
  const bool pads = most > 0 && keys.Has("image_shape");
  keys.Ignore({"image_shape", "resize_box"});
  if (most <= 0 && !keys.Flag("keep_ratio", !is_paddlex && !is_old)) {
    draft.AddResize([=](Size) { return target; }, filter);
  } else if (is_paddlex) {
    draft.AddResize([=](Size s) { return ScaledNearest(s, RatioToFit(s, target)); }, filter);
  } else {
    draft.recipe.filter = filter;
    draft.Add([=](Picture& picture) {
      const Size from = picture.size();
      const double longest = most > 0 ? static_cast<double>(most) : Longer(target);
      double ratio = Shorter(target) / Shorter(from);
      if (std::nearbyint(ratio * Longer(from)) > longest) ratio = longest / Longer(from);
      picture.Resize(ScaledNearest(from, ratio), {ratio, ratio}, filter);
      if (pads) picture.Pad({most, most});
    });
  }
}

void LetterBox(Picture& picture, Size box) {
  const Zoom room = ZoomBetween(picture.size(), box);
  const double ratio = std::min(room.y, room.x);
  const Size size = ScaledNearest(picture.size(), ratio);
  picture.Resize(size, Filter::kArea);
  picture.zoom = {ratio, ratio};
  picture.Pad(box, {127.5}, (box.height - size.height) / 2, (box.width - size.width) / 2);
}

void Pad(Keys& keys, Draft& draft) {
  const Size size = keys.HeightFirst("size", Size{});
  const int64_t multiple = keys.Length("size_divisor", 32);
  const PerChannel fill = keys.Reals("fill_value", PerChannel{draft.is_paddlex() ? 127.5 : 114});
  keys.Assume("pad_mode", "0");
  draft.Add([=](Picture& picture) {
    picture.image = picture.image.As(DataType::kFloat32);
    picture.Pad(size == Size{} ? RoundedUp(picture.size(), multiple) : size, fill);
  });
}

// Puts the point (y, x) in the middle of a new picture.
void CentreOn(Picture& picture, double y, double x, double ratio, Size size) {
  const auto [height, width] = Sides(size);
  picture.image =
      Warped(picture.image, size, {ratio, ratio}, height / 2 - y * ratio, width / 2 - x * ratio);
  picture.steps += StrCat(", centred in ", size);
}

// CenterNet's.
void WarpAffine(Keys& keys, Draft& draft) {
  const bool keeps_size = keys.Flag("keep_res", draft.is_paddlex());
  const int64_t mask = keys.Length("pad", 31);
  const Size box{keys.Length("input_h", 512), keys.Length("input_w", 512)};
  keys.Ignore({"scale", "shift", "down_ratio"});  // for training
  draft.SwapRedAndBlue();
  draft.Add([=](Picture& picture) {
    const Size size = picture.size();
    const auto [height, width] = Sides(size);
    if (keeps_size) {
      CentreOn(picture, std::floor(height / 2), std::floor(width / 2), 1,
               {(size.height | mask) + 1, (size.width | mask) + 1});
    } else {
      CentreOn(picture, height / 2, width / 2, static_cast<double>(box.width) / Longer(size), box);
    }
  });
}

// For keypoints, in a picture of several people.
void EvalAffine(Keys& keys, Draft& draft) {
  keys.Ignore({"stride"});  // PaddleDetection reads it, and rounds to 64 all the same
  draft.Add([side = keys.Length("size")](Picture& picture) {
    const auto [height, width] = Sides(picture.size());
    const double ratio = static_cast<double>(side) / Shorter(picture.size());
    const int64_t other = static_cast<int64_t>(std::ceil(ratio * Longer(picture.size()) / 64)) * 64;
    CentreOn(picture, std::nearbyint(height / 2), std::nearbyint(width / 2), ratio,
             width < height ? Size{other, side} : Size{side, other});
  });
}

// For keypoints, in a picture of one person.
void TopDownEvalAffine(Keys& keys, Draft& draft) {
  draft.Add([box = keys.WidthFirst("trainsize"),
             stretches = keys.Flag("use_udp", false)](Picture& picture) {
    const auto [height, width] = Sides(picture.size());
    if (stretches) {
      const Zoom zoom = ZoomBetween(picture.size(), {box.height - 1, box.width - 1});
      SCULL_ENFORCE(Shorter(box) > 1, "cannot stretch a picture to ", box);
      picture.image = Warped(picture.image, box,
                             {static_cast<float>(zoom.y), static_cast<float>(zoom.x)}, 0, 0);
      picture.steps += StrCat(", stretched to ", box);
    } else {
      CentreOn(picture, height / 2, width / 2, static_cast<double>(box.width) / width, box);
    }
  });
}

}  // namespace

// PaddleClas has three of these too, with "Det" before their names.
bool AddDetectionStep(const std::string& step, Keys& keys, Draft& draft) {
  if (step == "Resize" || step == "DetResize") {
    Resize(keys, draft);
  } else if (step == "LetterBoxResize") {
    draft.Add([box = keys.HeightFirst("target_size")](Picture& p) { LetterBox(p, box); });
  } else if (step == "Pad") {
    Pad(keys, draft);
  } else if (step == "PadStride" || step == "DetPadStride") {
    const int64_t stride =
        std::max<int64_t>(keys.Integer("stride", draft.is_paddlex() ? 32 : 0), 1);
    draft.recipe.after.emplace_back([=](Picture& p) { p.Pad(RoundedUp(p.size(), stride)); });
  } else if (step == "WarpAffine") {
    WarpAffine(keys, draft);
  } else if (step == "EvalAffine") {
    EvalAffine(keys, draft);
  } else if (step == "TopDownEvalAffine") {
    TopDownEvalAffine(keys, draft);
  } else if (step == "Permute" || step == "DetPermute") {
    if (keys.Flag("to_bgr", false)) draft.SwapRedAndBlue();
    keys.Ignore({"channel_first"});  // the model's input settles it
  } else {
    return false;
  }
  return true;
}

}  // namespace scull::cli
