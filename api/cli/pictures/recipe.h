#pragma once

// How a picture becomes a model's input.

#include <functional>
#include <string>
#include <vector>

#include "api/cli/pictures/image.h"
#include "api/cli/pictures/resample.h"
#include "api/predictor.h"

namespace scull::cli {

// A picture on its way, with a note of what has been done to it.
struct Picture {
  Image image;
  Size resized = image.size();  // before any padding. Detectors take this and the next as inputs
  Zoom zoom = {};
  std::string steps = {};  // in words

  Size size() const { return image.size(); }
  void Resize(Size to, Filter filter = Filter::kLinear);
  void Resize(Size to, Zoom by, Filter filter);
  void Crop(int64_t top, int64_t left, Size to);
  // Puts the picture at (top, left). A side that is already longer stays as it is.
  void Pad(Size to, const PerChannel& fill = {0}, int64_t top = 0, int64_t left = 0);
};

using Step = std::function<void(Picture&)>;

// The channels are ordered, the steps `before` are taken, the pixels are normalised, and the steps
// `after` are taken.
struct Recipe {
  std::string channel_order = "rgb";  // or bgr, or gray
  std::vector<Step> before = {};
  double pixel_scale = 1.0 / 255;
  PerChannel mean = {0};
  PerChannel deviation = {1};
  std::vector<Step> after = {};
  std::vector<Mix> final_channels = {};  // if the model takes other channels than those
  Filter filter = Filter::kLinear;       // that the steps resize with, for --size to use too
  bool settles_size = false;  // whether a step resizes, crops or pads to a size of its own
  std::string source = {};    // the settings file that it came from, if any
};

// To the sides that the input fixes, if any.
Step ResizeAsDeclared(const TensorInfo& input);

bool TakesGray(const TensorInfo& input);

// Follows the recipe, and lays the result out as the input declares.
DenseTensor Prepare(Picture& picture, const Recipe& recipe, const TensorInfo& input);

// Arithmetic on sizes. Each toolkit rounds in its own way.
double Shorter(Size size);
double Longer(Size size);
Size ScaledDown(Size size, double ratio);     // as Python's int()
Size ScaledNearest(Size size, double ratio);  // as Python's round()
Size RoundedUp(Size size, int64_t multiple);
// The ratio that fits the short side to the box's short side, or the long to its long.
double RatioToFit(Size size, Size box);

}  // namespace scull::cli
