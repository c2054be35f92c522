// PaddleClas's steps. The other toolkits share those that decode and normalise.

#include "api/cli/settings/toolkits.h"
#include "framework/core/names.h"

namespace scull::cli {
namespace {

void DecodeImage(Keys& keys, Draft& draft) {
  draft.recipe.channel_order =
      keys.Flag("to_rgb", true) ? keys.Choice("img_mode", {"rgb", "bgr", "gray"}) : "bgr";
  keys.Assume("channel_first", "false");
  keys.Assume("ignore_orientation", "false");
  keys.Ignore({"to_np", "backend"});
}

void ResizeImage(Keys& keys, Draft& draft) {
  Filter filter = Filter::kLinear;
  if (draft.is_paddlex() && draft.makes_features) {  // it reads these two and does not use them
    keys.Assume("backend", "cv2");
    keys.Assume("interpolation", "bilinear");
  } else {
    const bool is_pillow = keys.Choice("backend", {"cv2", "pil"}) == "pil";
    filter = FilterIn(keys, "interpolation", is_pillow, is_pillow ? Filter::kPillowLinear : filter);
  }
  keys.Ignore({"return_numpy"});
  if (const auto side = static_cast<double>(keys.Integer("resize_short", 0)); side > 0) {
    draft.AddResize([=](Size s) { return ScaledNearest(s, side / Shorter(s)); }, filter);
  } else {
    draft.AddResize([size = keys.WidthFirst("size")](Size) { return size; }, filter);
  }
}

void CropImage(Keys& keys, Draft& draft) {
  draft.Add([to = keys.WidthFirst("size", Size{224, 224})](Picture& picture) {
    const Size from = picture.size();
    picture.Crop((from.height - to.height) / 2, (from.width - to.width) / 2, to);
  });
}

void NormalizeImage(Keys& keys, Draft& draft) {
  const double scale = keys.Flag("is_scale", true) ? keys.Real("scale", 1.0 / 255) : 1;
  if (keys.Choice("norm_type", {"mean_std", "none"}) == "none") {
    keys.Assume("mean", "0");
    keys.Assume("std", "1");
    draft.Normalize(scale, {0}, {1});
  } else {
    draft.Normalize(scale, keys.Reals("mean", {{0.485, 0.456, 0.406}}),
                    keys.Reals("std", {{0.229, 0.224, 0.225}}));
  }
  if (keys.Choice("channel_num", {"3", "4"}) == "4") {
    draft.recipe.final_channels = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};
  }
  keys.Ignore({"order", "is_channel_first", "output_fp16"});  // the model's input settles these
}

}  // namespace

Filter FilterIn(Keys& keys, const std::string& key, bool is_pillow, Filter otherwise) {
  using enum Filter;
  struct Named {
    std::string name;
    Filter filter;
  };
  static const std::vector<Named> open_cv = {
      {"nearest", kNearest}, {"bilinear", kLinear}, {"linear", kLinear},   {"bicubic", kCubic},
      {"cubic", kCubic},     {"area", kArea},       {"lanczos", kLanczos}, {"lanczos4", kLanczos},
      {"0", kNearest},       {"1", kLinear},        {"2", kCubic},         {"3", kArea},
      {"4", kLanczos}};
  static const std::vector<Named> pillow = {
      {"nearest", kPillowNearest}, {"bilinear", kPillowLinear}, {"linear", kPillowLinear},
      {"bicubic", kPillowCubic},   {"lanczos", kPillowLanczos}, {"lanczos4", kPillowLanczos},
      {"box", kPillowBox},         {"hamming", kPillowHamming}, {"0", kPillowNearest},
      {"1", kPillowLanczos},       {"2", kPillowLinear},        {"3", kPillowCubic},
      {"4", kPillowBox},           {"5", kPillowHamming}};
  if (!keys.Has(key)) return otherwise;
  const std::vector<Named>& filters = is_pillow ? pillow : open_cv;
  return std::ranges::find(filters, keys.Choice(key, NamesOf(filters)), &Named::name)->filter;
}

bool AddClassificationStep(const std::string& step, Keys& keys, Draft& draft) {
  if (step == "DecodeImage") {
    DecodeImage(keys, draft);
  } else if (step == "ResizeImage") {
    ResizeImage(keys, draft);
  } else if (step == "CropImage") {
    CropImage(keys, draft);
  } else if (step == "NormalizeImage" || step == "Normalize" || step == "DetNormalizeImage") {
    NormalizeImage(keys, draft);
  } else {
    return step == "ToCHWImage";
  }
  return true;
}

}  // namespace scull::cli
