// PaddleOCR's steps for finding text, reading it, and reading tables.

#include <cmath>

#include "api/cli/settings/toolkits.h"

namespace scull::cli {
namespace {

constexpr int64_t kStride = 32;

// Holds a side to a limit, and rounds both to the nearest multiple of the stride.
Size Limited(Size size, const std::string& kind, double limit, double longest) {
  const double ratio = kind == "max"   ? std::min(limit / Longer(size), 1.0)
                       : kind == "min" ? std::max(limit / Shorter(size), 1.0)
                                       : limit / Longer(size);
  size = ScaledDown(size, ratio);
  if (Longer(size) > longest) size = ScaledDown(size, longest / Longer(size));
  const Size strides = ScaledNearest(size, 1.0 / kStride);
  return {strides.height * kStride, strides.width * kStride};
}

// PaddleX takes the kind of limit from the model's name, whatever the file says.
void ResizeAsPaddleX(Keys& keys, Draft& draft) {
  const std::string& model = draft.paddlex_model;
  const bool only_shrinks =
      model.starts_with("PP-OCRv") && model.ends_with("_det") && !model.ends_with("_seal_det");
  const std::string kind = only_shrinks ? "max" : "min";
  const auto limit = static_cast<double>(keys.Length("resize_long", only_shrinks ? 960 : 736));
  const auto longest = static_cast<double>(keys.Length("max_side_limit", 4000));
  keys.Assume("limit_type", kind);
  keys.Assume("limit_side_len", StrCat(limit));
  draft.AddResize([=](Size s) { return Limited(s, kind, limit, longest); });
}

void DetResizeForTest(Keys& keys, Draft& draft) {
  draft.Add([](Picture& picture) {
    if (picture.size().height + picture.size().width < 2 * kStride) picture.Pad({kStride, kStride});
  });
  if (keys.Has("image_shape")) {
    draft.AddResize(
        [to = keys.HeightFirst("image_shape"), keeps = keys.Flag("keep_ratio", false)](Size s) {
          const int64_t width = (s.width * to.height + s.height - 1) / s.height;
          return keeps ? Size{to.height, RoundedUp({1, width}, kStride).width} : to;
        });
  } else if (draft.is_paddlex()) {
    ResizeAsPaddleX(keys, draft);
  } else if (keys.Has("resize_long") && !keys.Has("limit_side_len")) {
    draft.AddResize([side = static_cast<double>(keys.Length("resize_long"))](Size s) {
      return RoundedUp(ScaledDown(s, side / Longer(s)), 128);
    });
  } else {
    const auto limit = static_cast<double>(keys.Length("limit_side_len", 736));
    const std::string kind = keys.Choice("limit_type", {"min", "max", "resize_long"});
    const double longest = keys.Real("max_side_limit", INFINITY);
    draft.AddResize([=](Size s) { return Limited(s, kind, limit, longest); });
  }
}

// A line of text keeps its proportions, and is padded to the width of `image_shape`. A longer one
// is squeezed into that width, unless the model `takes_long_lines`.
void ResizeLine(Keys& keys, Draft& draft, bool takes_long_lines) {
  const Size box = keys.HeightFirst("image_shape");
  const std::vector<double> shape = keys.Reals("image_shape");
  if (shape.size() == 3 && shape[0] == 1) draft.recipe.channel_order = "gray";
  const bool pads = draft.is_paddlex() || keys.Flag("padding", true);
  keys.Assume("padding", "true");
  keys.Ignore({"infer_mode", "eval_mode", "character_dict_path"});
  const double widest = draft.is_paddlex() ? 3200 : 1e15;
  draft.AddResize([=](Size s) {
    const auto height = static_cast<double>(box.height);
    const double width = height * (static_cast<double>(s.width) / static_cast<double>(s.height));
    const double room =
        std::max(static_cast<double>(box.width), takes_long_lines ? std::floor(width) : 0);
    return pads ? Size{box.height, static_cast<int64_t>(std::min({std::ceil(width), room, widest}))}
                : box;
  });
  draft.Normalize(1.0 / 255, {0.5}, {0.5});
  draft.Add([=](Picture& picture) { picture.Pad(box); });
}

void ResizeTableImage(Keys& keys, Draft& draft) {
  draft.AddResize([side = static_cast<double>(keys.Length("max_len", 488)),
                   scaled = draft.is_paddlex() ? ScaledNearest : ScaledDown](Size s) {
    return scaled(s, side / Longer(s));
  });
  keys.Ignore({"resize_bboxes", "infer_mode"});
}

void PadLine(Keys& keys, Draft& draft) {
  const Size size = keys.HeightFirst("size", Size{});
  draft.Add([=, multiple = keys.Length("size_div", kStride)](Picture& picture) {
    picture.Pad(size == Size{} ? RoundedUp(picture.size(), multiple) : size);
  });
}

}  // namespace

bool AddOcrStep(const std::string& step, Keys& keys, Draft& draft) {
  if (step == "DetResizeForTest") {
    DetResizeForTest(keys, draft);
  } else if (step == "RecResizeImg" || step == "ClsResizeImg" || step == "SVTRRecResizeImg") {
    ResizeLine(keys, draft, step == "RecResizeImg");
  } else if (step == "ResizeTableImage") {
    ResizeTableImage(keys, draft);
  } else if (step == "PaddingTableImage") {
    draft.Add([size = keys.HeightFirst("size"),
               fill = keys.Real("pad_value", 0)](Picture& picture) { picture.Pad(size, {fill}); });
  } else if (step == "Resize" && !keys.Has("target_size")) {
    draft.AddResize([size = keys.HeightFirst("size", Size{640, 640})](Size) { return size; });
  } else if (step == "Pad") {
    PadLine(keys, draft);
  } else if (step.ends_with("Encode") || step == "KeepKeys") {  // for the labels, in training
    keys.Ignore(keys.NotApplied());
  } else {
    return false;
  }
  return true;
}

}  // namespace scull::cli
