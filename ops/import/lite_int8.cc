#include "ops/import/lite_int8.h"

#include <algorithm>

namespace scull {
namespace {

// The axis of an op's weights that runs over its output channels.
int OutputAxis(const OpDesc& op) {
  if (AttrOr<bool>(op, "transpose_Y") || AttrOr<bool>(op, "trans_y")) return 0;
  return IsAnyConvolution(op) && !op.type.ends_with("_transpose") ? 0 : 1;
}

bool OnlyMovesLevels(const OpDesc& op) {
  return IsOneOf(op.type, {"concat", "split", "slice", "transpose", "transpose2", "reshape2"});
}

FloatList Scales(const OpDesc& op, const std::string& name, const char* older_name = "") {
  FloatList scales = AttrOr(op, name, AttrOr<FloatList>(op, older_name));
  SCULL_ENFORCE(!scales.empty(), "it is int8 but has no attribute '", name, "'");
  return scales;
}

}  // namespace

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> options) {
  return std::ranges::count(options, text) > 0;
}

bool IsAnyConvolution(const OpDesc& op) {
  return IsOneOf(op.type, {"conv2d", "depthwise_conv2d", "conv3d", "conv2d_transpose",
                           "depthwise_conv2d_transpose"});
}

LiteInt8::Step LiteInt8::StepOfResult(const OpDesc& op, std::string_view alias) {
  if (OnlyMovesLevels(op)) return std::nullopt;
  if (!alias.ends_with("int8_out") && alias != "int8out") return kReal;
  return Scales(op, IsAnyConvolution(op) ? "Output0_scale" : "Out0_scale", "output_scale")[0];
}

LiteInt8::Step LiteInt8::StepOf(const std::string& name) const {
  const auto found = steps_.find(name);
  return found == steps_.end() ? std::nullopt : found->second;
}

std::string LiteInt8::AsReal(const std::string& name) {
  const Step step = StepOf(name);
  return !step || step == kReal ? name : out_.Apply("scale", {{"X", {name}}}, {{"scale", *step}});
}

std::string LiteInt8::AsLevels(const std::string& name, float step) {
  if (StepOf(name) != kReal) return name;
  OpDesc rounding = Quantizer(step);
  rounding.inputs["X"] = {name};
  return out_.Apply(rounding.type.c_str(), rounding.inputs, rounding.attrs);
}

// The integer sum, times the input's and the weights' scales, is the real sum.
bool LiteInt8::Lower(OpDesc& op, std::string_view alias, std::vector<OpDesc>& steps) {
  const bool is_conv = IsAnyConvolution(op);
  const bool is_recurrent = IsOneOf(op.type, {"gru", "lstm"});  // their inputs stay real
  const bool is_product = IsOneOf(op.type, {"mul", "matmul", "matmul_v2"});
  if (!is_conv && op.type != "fc" && !is_product && !is_recurrent) return OnlyMovesLevels(op);
  const std::string slot = is_recurrent ? "Weight" : is_product ? "Y" : is_conv ? "Filter" : "W";
  FloatList scales = Scales(op, slot + "0_scale", "weight_scale");
  if (!is_recurrent) {
    const std::string input = is_product ? "X" : "Input";
    const float step = Scales(op, input + "0_scale", "input_scale")[0];
    op.inputs[input] = {AsLevels(op.Input(input), step)};
    op.inputs[slot] = {AsLevels(op.Input(slot), scales[0])};
    for (float& scale : scales) scale *= step;
  }
  op.inputs[slot] = {Expand(op.Input(slot), std::move(scales), OutputAxis(op))};
  if (const Step step = StepOfResult(op, alias); step && step != kReal)
    steps.push_back(Quantizer(*step));
  return true;
}

void LiteInt8::LowerInFloat(OpDesc& op) {
  if (!IsAnyConvolution(op) && !IsOneOf(op.type, {"fc", "mul", "matmul", "matmul_v2"})) return;
  const auto has_scale = [&](const std::string& slot) {
    return op.attrs.contains(slot + "0_scale") && !op.Inputs(slot).empty();
  };
  const std::string slots[] = {"Input", "Filter", "W", "X", "Y"};
  const auto is_weight = [&](const auto& slot) {
    return has_scale(slot) && IsWeight(op.Input(slot));
  };
  if (std::ranges::none_of(slots, is_weight)) return;
  for (const std::string& slot : slots) {
    if (!has_scale(slot)) continue;
    const std::string name = op.Input(slot);
    const FloatList scales = Scales(op, slot + "0_scale");
    if (IsWeight(name)) {
      op.inputs[slot] = {Expand(name, scales, OutputAxis(op))};
      continue;
    }
    OpDesc rounding = Quantizer(scales[0]);
    rounding.inputs["X"] = {name};
    op.inputs[slot] = {out_.Apply("fake_quantize_dequantize_moving_average_abs_max",
                                  std::move(rounding.inputs), std::move(rounding.attrs))};
  }
}

void LiteInt8::WidenWeights(OpDesc& op) {
  for (auto& [slot, names] : op.inputs) {
    for (std::string& name : names) {
      if (IsWeight(name) && out_.Find(name)->dtype == DataType::kInt8) name = Expand(name, {1}, 0);
    }
  }
}

// One product gives the queries, keys and values, whose own scales are already in its factors.
void LiteInt8::LowerAttention(OpDesc op) {
  const auto heads = op.Attr<IntList>("reshape_shape");
  SCULL_ENFORCE_EQ(heads.size(), 4, "length of reshape_shape");
  const auto rounded = [&](OpDesc real, float scale) {
    std::string result = out_.NewVariable();
    real.outputs["Out"] = {result};
    out_.EmitChain(std::move(real), "Out", {Quantizer(scale)});
    return result;
  };
  const auto product = [&](const std::string& x, const std::string& y, bool transposes,
                           const char* scale) {
    return OpDesc{"matmul",
                  {{"X", {x}}, {"Y", {y}}},
                  {},
                  {{"transpose_Y", transposes}, {"alpha", Scales(op, scale)[0]}}};
  };
  const std::string weights = Expand(op.Input("W"), Scales(op, "fc0_scale"), 1);
  const std::string all =
      rounded({"fc",
               {{"Input", op.Inputs("Input")}, {"W", {weights}}, {"Bias", op.Inputs("Bias")}},
               {},
               {{"in_num_col_dims", 2}}},
              1);
  std::vector<std::string> parts = {out_.NewVariable(), out_.NewVariable(), out_.NewVariable()};
  out_.Emit({"split", {{"X", {all}}}, {{"Out", parts}}, {{"num", 3}, {"axis", 2}}});
  for (std::string& part : parts) {
    part = out_.Apply("reshape2", {{"X", {part}}}, {{"shape", heads}});
    part = out_.Apply("transpose2", {{"X", {part}}}, {{"axis", IntList{0, 2, 1, 3}}});
  }
  OpDesc scores = product(parts[0], parts[1], true, "fc1_scale");
  const std::string masked = out_.Apply(
      "elementwise_add",
      {{"X", {out_.Apply("matmul", scores.inputs, scores.attrs)}}, {"Y", op.Inputs("Residual")}});
  const std::string shares =
      rounded({"softmax", {{"X", {masked}}}, {}, {{"axis", op.Attr<int>("softmax_axis")}}},
              Scales(op, "calib1_scale")[0]);
  OpDesc mixed = product(shares, parts[2], false, "fc2_scale");
  mixed.outputs = op.outputs;
  out_.Emit(std::move(mixed));
}

OpDesc LiteInt8::Quantizer(float scale) {
  return {"fake_quantize_moving_average_abs_max",
          {{"InScale", {out_.Constant({127 * scale})}}},
          {},
          {{"bit_length", 8}, {"round_type", 1}, {"is_test", true}}};
}

bool LiteInt8::IsWeight(const std::string& name) const {
  const VarDesc* var = out_.Find(name);
  return var && var->persistable;
}

// Integers times their scales. For a weight, folding constants then does this once.
std::string LiteInt8::Expand(const std::string& name, FloatList scales, int axis) {
  // Paddle-Lite repeats a single scale, and not always as often as there are channels.
  if (std::ranges::count(scales, scales[0]) == std::ssize(scales)) scales.resize(1);
  const bool is_weight = IsWeight(name);
  Expansion& last = expansions_[name];
  if (is_weight && !last.result.empty() && last.scales == scales && last.axis == axis) {
    return last.result;
  }
  const std::string reals =
      out_.Apply("cast", {{"X", {name}}},
                 {{"in_dtype", is_weight ? DataType::kInt8 : DataType::kFloat32},
                  {"out_dtype", DataType::kFloat32}});
  last = {scales, axis,
          out_.Apply("elementwise_mul", {{"X", {reals}}, {"Y", {out_.Constant(scales)}}},
                     {{"axis", is_weight ? axis : -1}})};
  return last.result;
}

}  // namespace scull
