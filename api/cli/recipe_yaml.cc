// The preprocessing that PaddleOCR, PaddleClas and PaddleDetection export beside a model.

#include <absl/strings/ascii.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "api/cli/recipe.h"
#include "api/cli/text.h"
#include "framework/core/log.h"
#include "framework/core/names.h"
#include "framework/formats/file_kind.h"

namespace scull::cli {
namespace {

using Node = YAML::Node;

bool Has(const Node& step, const char* key) {
  return step.IsMap() && step[key] && !step[key].IsNull();
}

template <typename T>
T Get(const Node& step, const char* key, const T& otherwise) {
  return Has(step, key) ? step[key].as<T>() : otherwise;
}

// One number for a square, or a list that ends with height and width.
Size SizeIn(const Node& node) {
  if (node.IsScalar()) return {node.as<int>(), node.as<int>()};
  return {node[node.size() - 2].as<int>(), node[node.size() - 1].as<int>()};
}

// One of `choices`, in either case. Without the key it is the first.
std::string Choice(const Node& step, const char* key, const std::vector<std::string>& choices) {
  const std::string given = Get(step, key, choices.front());
  std::string choice = absl::AsciiStrToLower(given);
  SCULL_ENFORCE(std::ranges::count(choices, choice) > 0, key, " is '", given, "', not one of ",
                QuotedList(choices));
  return choice;
}

double Shorter(Size size) { return static_cast<double>(std::min(size.height, size.width)); }
double Longer(Size size) { return static_cast<double>(std::max(size.height, size.width)); }
double Down(double x) { return std::floor(x); }
double Up(double x) { return std::ceil(x); }
double Nearest(double x) { return std::nearbyint(x); }

Size Scaled(Size size, double ratio, double (*round)(double), double multiple = 1) {
  const auto scale = [&](int64_t side) {
    const double scaled = static_cast<double>(side) * ratio;
    return ConvertElement<int64_t>(round(multiple == 1 ? scaled : Down(scaled) / multiple) *
                                   multiple);
  };
  const auto least = static_cast<int64_t>(multiple);
  return {std::max(scale(size.height), least), std::max(scale(size.width), least)};
}

auto Exactly(Size size) {
  return [size](Size) { return size; };
}

void ResizeForTextDetection(const Node& step, Recipe& recipe) {
  if (Has(step, "image_shape")) {
    recipe.resize = Exactly(SizeIn(step["image_shape"]));
  } else if (Has(step, "resize_long") && !Has(step, "limit_side_len")) {
    recipe.resize = [side = step["resize_long"].as<int>()](Size s) {
      return Scaled(s, side / Longer(s), Up, 128);
    };
  } else {
    recipe.resize = [side = Get(step, "limit_side_len", 736),
                     is_most = Choice(step, "limit_type", {"min", "max"}) == "max"](Size s) {
      return Scaled(s, is_most ? std::min(side / Longer(s), 1.0) : std::max(side / Shorter(s), 1.0),
                    Nearest, 32);
    };
  }
}

void ResizeForTextRecognition(const Node& step, Recipe& recipe) {
  const Size least = SizeIn(step["image_shape"]);
  recipe.resize = [least](Size s) {
    return Size{least.height, (least.height * s.width + s.height - 1) / s.height};
  };
  recipe.pad = Exactly(least);
  recipe.mean = recipe.deviation = {0.5};
  recipe.pixel_scale = 1.0 / 255;
}

void ResizeForDetection(const Node& step, Recipe& recipe) {
  const Size target = SizeIn(step["target_size"]);
  const int most = Get(step, "max_size", 0);
  const double longest = most > 0 ? most : Longer(target);
  recipe.resize = Exactly(target);
  if (most > 0 || Get(step, "keep_ratio", false)) {
    recipe.resize = [=](Size s) {
      return Scaled(s, std::min(Shorter(target) / Shorter(s), longest / Longer(s)), Nearest);
    };
  }
  const int method = Get(step, "interp", 1);  // as OpenCV numbers them
  SCULL_ENFORCE(method >= 0 && method <= 2, "interp ", method, " is not known");
  recipe.resize_op =
      std::array{"nearest_interp_v2", "bilinear_interp_v2", "bicubic_interp_v2"}[method];
}

// As PaddleClas writes a size.
Size WidthFirst(const Node& node) {
  const Size turned = SizeIn(node);
  return {turned.width, turned.height};
}

void ResizeForClassification(const Node& step, Recipe& recipe) {
  if (Has(step, "resize_short")) {
    recipe.resize = [side = step["resize_short"].as<int>()](Size s) {
      return Scaled(s, side / Shorter(s), Nearest);
    };
  } else {
    recipe.resize = Exactly(WidthFirst(step["size"]));
  }
  recipe.resize_op =
      Choice(step, "interpolation", {"bilinear", "bicubic", "nearest"}) + "_interp_v2";
}

void Normalize(const Node& step, Recipe& recipe) {
  const auto written = Get<std::string>(step, "scale", "1/255");
  const std::optional<double> scale = Get(step, "is_scale", true) ? ParseReal(written) : 1;
  SCULL_ENFORCE(scale, "scale is '", written, "', not a number");
  recipe.pixel_scale = *scale;
  if (Choice(step, "norm_type", {"mean_std", "none"}) == "none") return;
  recipe.mean = step["mean"].as<std::vector<double>>();
  recipe.deviation = step["std"].as<std::vector<double>>();
}

void AddStep(const std::string& name, const Node& step, Recipe& recipe) {
  if (name == "DecodeImage") {
    recipe.channel_order =
        Get(step, "to_rgb", true) ? Choice(step, "img_mode", {"rgb", "bgr"}) : "bgr";
  } else if (name == "DetResizeForTest") {
    ResizeForTextDetection(step, recipe);
  } else if (name == "RecResizeImg") {
    ResizeForTextRecognition(step, recipe);
  } else if (name == "Resize") {
    ResizeForDetection(step, recipe);
  } else if (name == "ResizeImage") {
    ResizeForClassification(step, recipe);
  } else if (name == "CropImage") {
    recipe.crop = WidthFirst(step["size"]);
  } else if (name == "ResizeTableImage") {
    recipe.resize = [side = step["max_len"].as<int>()](Size s) {
      return Scaled(s, side / Longer(s), Down);
    };
  } else if (name == "NormalizeImage" || name == "Normalize") {
    Normalize(step, recipe);
  } else if (name == "PaddingTableImage") {
    recipe.pad = Exactly(SizeIn(step["size"]));
  } else if (name == "PadStride") {
    recipe.pad = [stride = std::max(Get(step, "stride", 1), 1)](Size s) {
      return Scaled(s, 1, Up, stride);
    };
  } else {
    const bool leaves_pixels = name.ends_with("Encode") || name == "KeepKeys" ||
                               name == "ToCHWImage" ||
                               (name == "Permute" && !Get(step, "to_bgr", false));
    SCULL_ENFORCE(leaves_pixels, "step ", name, " is not known");
  }
}

Recipe Parse(const Node& settings) {
  Recipe recipe{.pixel_scale = 1};
  if (Has(settings, "Preprocess")) {
    for (const Node& step : settings["Preprocess"]) {
      AddStep(step["type"].as<std::string>(), step, recipe);
    }
    return recipe;
  }
  SCULL_ENFORCE(Has(settings, "PreProcess") && Has(settings["PreProcess"], "transform_ops"),
                "it lists no steps");
  for (const Node& entry : settings["PreProcess"]["transform_ops"]) {
    for (const auto& step : entry) AddStep(step.first.as<std::string>(), step.second, recipe);
  }
  return recipe;
}

}  // namespace

std::optional<Recipe> ReadRecipe(const std::string& folder) {
  for (const char* name : kSettingsFiles) {
    const std::string path = folder + "/" + name;
    if (!std::filesystem::exists(path)) continue;
    try {
      Recipe recipe = Parse(YAML::Load(WithLineFeeds(ByteSource::File(path).ReadAll())));
      recipe.source = name;
      return recipe;
    } catch (const std::exception& error) {
      Warn(Printable(StrCat("the preprocessing in '", path, "' is not applied: ", error.what())));
    }
  }
  return {};
}

}  // namespace scull::cli
