#pragma once

// What each toolkit means by the steps in its settings.

#include <algorithm>
#include <string>

#include "api/cli/pictures/recipe.h"
#include "api/cli/settings/keys.h"

namespace scull::cli {

// A recipe, as the steps of a file are added to it.
struct Draft {
  // PaddleX trains with the other toolkits and runs their files with its own code, which has other
  // defaults and other rounding. It needs `Global.model_name`, so a file with that is taken as its.
  std::string paddlex_model = {};
  bool makes_features = false;  // a model for retrieval
  Recipe recipe = {.pixel_scale = 1};
  bool is_normalized = false;

  bool is_paddlex() const { return !paddlex_model.empty(); }

  // For a step that resizes, crops or pads.
  void Add(Step step) {
    recipe.settles_size = true;
    (is_normalized ? recipe.after : recipe.before).push_back(std::move(step));
  }

  // `choose` gives the new size for the old.
  void AddResize(std::function<Size(Size)> choose, Filter filter = Filter::kLinear) {
    recipe.filter = filter;
    Add([=](Picture& picture) { picture.Resize(choose(picture.size()), filter); });
  }

  void Normalize(double scale, PerChannel mean, PerChannel deviation) {
    SCULL_ENFORCE(!is_normalized, "the pixels are normalised twice");
    is_normalized = true;
    recipe.pixel_scale = scale;
    recipe.mean = std::move(mean);
    recipe.deviation = std::move(deviation);
  }

  void SwapRedAndBlue() {
    recipe.channel_order = recipe.channel_order == "bgr" ? "rgb" : "bgr";
    std::ranges::reverse(recipe.mean);
    std::ranges::reverse(recipe.deviation);
  }
};

// Each returns false if the step is not one of its own.
using Toolkit = bool (*)(const std::string& step, Keys& keys, Draft& draft);
bool AddOcrStep(const std::string& step, Keys& keys, Draft& draft);
bool AddFormulaStep(const std::string& step, Keys& keys, Draft& draft);
bool AddClassificationStep(const std::string& step, Keys& keys, Draft& draft);
bool AddDetectionStep(const std::string& step, Keys& keys, Draft& draft);
bool AddSegmentationStep(const std::string& step, Keys& keys, Draft& draft);

// The filter that `key` gives, by any toolkit's name for it or by the library's number.
Filter FilterIn(Keys& keys, const std::string& key, bool is_pillow, Filter otherwise);

}  // namespace scull::cli
