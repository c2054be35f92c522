#pragma once

// How a picture becomes a model's input: resize, crop, normalise, pad, always in that order.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "api/predictor.h"

namespace scull::cli {

struct Size {
  int64_t height = 0;
  int64_t width = 0;
  friend bool operator==(const Size&, const Size&) = default;
};

struct Recipe {
  std::string channel_order = "rgb";  // or bgr, or gray
  std::function<Size(Size)> resize = {};
  std::string resize_op = "bilinear_interp_v2";
  std::optional<Size> crop = {};  // about the centre
  double pixel_scale = 1.0 / 255;
  std::vector<double> mean = {0};  // one for all channels, or one for each
  std::vector<double> deviation = {1};
  std::function<Size(Size)> pad = {};  // with zeros, at the bottom and right
  bool channels_last = false;
  std::string source = {};  // the settings file that it came from, if any
};

// What Paddle's toolkits export beside a model.
inline constexpr const char* kSettingsFiles[] = {"inference.yml", "infer_cfg.yml"};

// A finite number, or a fraction of two such as Python's "1./255.".
std::optional<double> ParseReal(const std::string& text);

// From the settings file in `folder`. Warns of one that it does not understand.
std::optional<Recipe> ReadRecipe(const std::string& folder);

// What an input's declared shape implies.
Recipe RecipeFor(const TensorInfo& input);

struct Prepared {
  DenseTensor tensor;
  Size original;
  Size resized;
  std::string steps;  // in words
};

Prepared Prepare(DenseTensor picture, const Recipe& recipe);

}  // namespace scull::cli
