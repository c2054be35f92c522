#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <vector>

#include "ops/import/block_writer.h"

namespace scull {

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> options);
bool IsAnyConvolution(const OpDesc& op);

// Paddle-Lite's int8 kernels in float32. An int8 activation becomes a tensor of whole numbers.
class LiteInt8 {
 public:
  // The real value of one level of a variable, if that is known. When a GPU is the first target,
  // the converter leaves out the conversions between reals and levels, so they are tracked here.
  using Step = std::optional<float>;
  static constexpr Step kReal = 0.0F;

  explicit LiteInt8(BlockWriter& out) : out_(out) {}

  static Step StepOfResult(const OpDesc& op, std::string_view alias);  // of an int8 kernel
  Step StepOf(const std::string& name) const;
  void SetStep(const std::string& name, Step step) { steps_[name] = step; }
  std::string AsReal(const std::string& name);

  // Puts the op's scales into its weights, and appends to `steps` the rounding of its result, if
  // the kernel called `alias` does that. Returns false if this op has no int8 form here.
  bool Lower(OpDesc& op, std::string_view alias, std::vector<OpDesc>& steps);

  // For an op that got a float kernel after its weights were quantised. Its other input is
  // rounded too, as it was in the model before conversion.
  void LowerInFloat(OpDesc& op);

  // An op that is not quantised reads the levels of a weight that it shares, as it does in Paddle.
  void WidenWeights(OpDesc& op);

  void LowerAttention(OpDesc op);

  // A step that divides by the scale, rounds halves away from zero, and stops at -127 and 127.
  OpDesc Quantizer(float scale);

 private:
  struct Expansion {
    FloatList scales;
    int axis;
    std::string result;
  };

  std::string AsLevels(const std::string& name, float step);
  bool IsWeight(const std::string& name) const;
  std::string Expand(const std::string& name, FloatList scales, int axis);

  BlockWriter& out_;
  absl::flat_hash_map<std::string, Step> steps_;
  absl::flat_hash_map<std::string, Expansion> expansions_;
};

}  // namespace scull
