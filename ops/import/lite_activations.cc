#include "ops/import/lite_activations.h"

#include <algorithm>

#include "ops/import/block_writer.h"

namespace scull {

OpDesc TakeActivation(OpDesc& op, const std::string& type) {
  struct Rename {
    std::string_view activation;
    const char* lite;
    const char* ours;
  };
  static constexpr Rename kRenames[] = {
      {"relu6", "alpha", "threshold"},
      {"relu6", "fuse_brelu_threshold", "threshold"},
      {"leaky_relu", "alpha", "alpha"},
      {"leaky_relu", "leaky_relu_alpha", "alpha"},
      {"hard_swish", "hard_swish_threshold", "threshold"},
      {"hard_swish", "hard_swish_scale", "scale"},
      {"hard_swish", "hard_swish_offset", "offset"},
      {"hard_sigmoid", "slope", "slope"},
      {"hard_sigmoid", "offset", "offset"},
      {"prelu", "prelu_mode", "mode"},
      {"swish", "swish_scale", "beta"},
  };
  static constexpr std::string_view kTypes[] = {"relu",         "relu6", "leaky_relu", "hard_swish",
                                                "hard_sigmoid", "prelu", "swish",      "sigmoid",
                                                "tanh",         "abs",   "gelu",       "exp"};
  SCULL_ENFORCE(std::ranges::count(kTypes, type) > 0, "there is no fused activation '", type, "'");
  OpDesc activation{type};
  for (const auto& [kind, lite, ours] : kRenames) {
    if (kind != type) continue;
    if (auto attr = op.attrs.extract(lite)) activation.attrs[ours] = std::move(attr.mapped());
  }
  for (const char* slot : {"Prelu_alpha", "Alpha"}) {
    if (type == "prelu" && op.inputs.contains(slot)) activation.inputs["Alpha"] = op.Inputs(slot);
  }
  return activation;
}

std::vector<std::string> EarlierActivations(const OpDesc& conv, std::string_view last) {
  std::vector<std::string> types;
  for (const std::string type : {"relu", "tanh", "sigmoid", "swish", "abs"}) {
    if (AttrOr<bool>(conv, "fuse_" + type)) types.push_back(type);
  }
  for (const auto& [type, attr] : {std::pair{"leaky_relu", "leaky_relu_alpha"},
                                   {"hard_swish", "hard_swish_threshold"},
                                   {"hard_sigmoid", "slope"},
                                   {"prelu", "prelu_mode"}}) {
    if (conv.attrs.contains(attr)) types.emplace_back(type);
  }
  // Paddle's older exports have both of these on every convolution.
  if (conv.attrs.contains("fuse_brelu_threshold") && !conv.attrs.contains("fuse_brelu")) {
    types.emplace_back("relu6");
  }
  std::erase(types, last);
  return types;
}

}  // namespace scull
