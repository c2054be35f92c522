#include "ops/import/lite.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <set>

namespace scull {
namespace {

constexpr std::string_view kKernelAttr = "__@kernel_type_attr@__";

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> options) {
  return std::ranges::count(options, text) > 0;
}

// Removes the attribute and returns its value, or `absent`.
template <typename T>
T Take(OpDesc& op, std::string_view name, T absent = {}) {
  const auto found = op.attrs.find(name);
  return found == op.attrs.end() ? absent : op.attrs.extract(found).mapped().As<T>();
}

// The kernel that the converter chose, stored as "op/alias/target/precision/layout".
struct LiteKernel {
  explicit LiteKernel(OpDesc& op) {
    const std::vector<std::string> parts = absl::StrSplit(Take<std::string>(op, kKernelAttr), '/');
    is_given = parts.size() == 5;
    if (is_given) alias = parts[1];
    const bool may_be_int8 = Take<bool>(op, "enable_int8");
    is_int8 = is_given ? parts[3] == "2" : may_be_int8;
  }

  std::string alias;
  bool is_given;
  bool is_int8;
};

bool IsConv(const OpDesc& op) {
  return IsOneOf(op.type, {"conv2d", "depthwise_conv2d", "conv3d", "conv2d_transpose",
                           "depthwise_conv2d_transpose"});
}

// The axis of an op's weights that runs over its output channels.
int OutputAxis(const OpDesc& op) {
  for (const char* transposes : {"transpose_Y", "trans_y"}) {
    if (op.attrs.contains(transposes) && op.Attr<bool>(transposes)) return 0;
  }
  return IsConv(op) && !op.type.ends_with("_transpose") ? 0 : 1;
}

// The op for a fused activation, with the attributes that Paddle-Lite has renamed.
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
  SCULL_ENFORCE(IsOneOf(type, {"relu", "relu6", "leaky_relu", "hard_swish", "hard_sigmoid", "prelu",
                               "swish", "sigmoid", "tanh", "abs", "gelu", "exp"}),
                "there is no fused activation '", type, "'");
  OpDesc activation{type};
  for (const auto& [kind, lite, ours] : kRenames) {
    if (kind != type) continue;
    if (auto attr = op.attrs.extract(lite)) activation.attrs[ours] = std::move(attr.mapped());
  }
  if (auto slopes = op.inputs.extract("Prelu_alpha"); slopes && type == "prelu") {
    activation.inputs["Alpha"] = std::move(slopes.mapped());
  }
  return activation;
}

// Rewrites one block. Each of Paddle-Lite's ops becomes a chain: what prepares its weights, the op
// itself, then `steps`, each of which reads the last one's result as its X.
class Lowering {
 public:
  Lowering(Program& program, int block, std::set<std::string>& refused)
      : program_(program), block_(block), refused_(refused) {}

  void Run() {
    for (OpDesc& op : std::exchange(program_.blocks[block_].ops, {})) {
      const std::string type = op.type;
      try {
        Lower(std::move(op));
      } catch (...) {
        RethrowWithContext(StrCat("op '", type, "': "));
      }
    }
  }

 private:
  struct Expansion {
    FloatList scales;
    int axis;
    std::string result;
  };

  void Lower(OpDesc op) {
    const LiteKernel kernel(op);
    if (IsOneOf(op.type, {"subgraph", "graph_op", "sparse_conv2d"}) ||
        op.type.starts_with("__xpu__") || Take<bool>(op, "fuse_scale")) {
      refused_.insert(op.type);
      return;
    }
    if (IsOneOf(op.type,
                {"calib", "calib_once", "io_copy", "io_copy_once", "layout", "layout_once"})) {
      return LowerConversion(op, kernel.alias);
    }
    if (op.type == "write_back") {
      const bool is_array = Take<bool>(op, "tensor_array_copy");
      return Emit({"assign",
                   {{"X", {op.Input(is_array ? "Src_LoDTensorArray" : "Src_LoDTensor")}}},
                   {{"Out", {op.Input(is_array ? "Dst_LoDTensorArray" : "Dst_LoDTensor")}}}});
    }
    ExpandQuantizedWeights(op);
    std::vector<OpDesc> steps = TakeFusedSteps(op, kernel);
    if (kernel.is_int8) LowerInt8(op, kernel.alias, steps);
    EmitChain(std::move(op), std::move(steps));
  }

  std::vector<OpDesc> TakeFusedSteps(OpDesc& op, const LiteKernel& kernel) {
    std::vector<OpDesc> steps;
    std::string activation;
    if (IsConv(op)) {
      if (!op.Inputs("Bias").empty()) steps.push_back(TakeBias(op));
      const bool is_old_relu = Take<bool>(op, "fuse_relu") && kernel.is_given;
      activation = Take<bool>(op, "with_act") ? Take<std::string>(op, "act_type")
                   : is_old_relu              ? "relu"
                                              : "";
    } else if (op.type.starts_with("fusion_elementwise_") && op.type.ends_with("_activation")) {
      op.type =
          std::string(absl::StripSuffix(absl::StripPrefix(op.type, "fusion_"), "_activation"));
      activation = Take<std::string>(op, "act_type");
    } else if (IsOneOf(op.type, {"fc", "scale", "instance_norm"})) {
      activation = Take<std::string>(op, "activation_type");
    }
    if (!activation.empty()) steps.push_back(TakeActivation(op, activation));
    if (op.type == "scale" && Take<bool>(op, "fuse_scaleact")) {
      steps.push_back(
          {.type = "scale",
           .attrs = {{"scale", Take(op, "scale1", 1.0F)}, {"bias", Take(op, "bias1", 0.0F)}}});
    }
    return steps;
  }

  // Paddle's own convolutions would ignore it.
  OpDesc TakeBias(OpDesc& conv) {
    const std::string bias = conv.Input("Bias");
    conv.inputs.erase("Bias");
    const bool channels_last = conv.attrs.contains("data_format") &&
                               conv.Attr<std::string_view>("data_format").ends_with('C');
    return {"elementwise_add",
            {{"Y", {bias}}},
            {},
            {{"axis", channels_last || RankOf(bias) > 3 ? -1 : 1}}};
  }

  void LowerConversion(const OpDesc& op, const std::string& alias) {
    OpDesc step{"assign"};
    if (op.type.starts_with("layout")) {
      if (!alias.ends_with("nchw2nhwc") && !alias.ends_with("nhwc2nchw")) {
        refused_.insert(StrCat(op.type, " (", alias, ")"));
      }
      const bool to_nhwc = alias.ends_with("nhwc");
      step = {.type = "transpose2",
              .attrs = {{"axis", to_nhwc ? IntList{0, 2, 3, 1} : IntList{0, 3, 1, 2}}}};
    } else if (op.type.starts_with("calib")) {
      const std::pair<std::string, std::string> types = absl::StrSplit(alias, "_to_");
      const auto& [from, to] = types;
      if (to == "int8") {
        step = Quantizer(op.Attr<float>("scale"));
      } else if (from == "int8") {
        step = {.type = "scale", .attrs = {{"scale", op.Attr<float>("scale")}}};
      } else {
        step = {.type = "cast", .attrs = {{"in_dtype", Widened(from)}, {"out_dtype", Widened(to)}}};
      }
    }
    step.inputs["X"] = {op.Input("Input")};
    step.outputs["Out"] = {op.Output("Out")};
    Emit(std::move(step));
  }

  // What the converter meant to compute in half precision stays in float32.
  static DataType Widened(const std::string& name) {
    return name == "fp32" || name == "fp16" ? DataType::kFloat32 : DataTypeFromName(name);
  }

  // The integer sum, times the input's and the weights' scales, is the real sum. Both scales go
  // into the weights.
  void LowerInt8(OpDesc& op, const std::string& alias, std::vector<OpDesc>& steps) {
    const bool is_recurrent = IsOneOf(op.type, {"gru", "lstm"});  // their inputs stay real
    const bool is_product = IsOneOf(op.type, {"mul", "matmul", "matmul_v2"});
    if (!IsConv(op) && op.type != "fc" && !is_product && !is_recurrent) {
      if (!IsOneOf(op.type, {"concat", "split", "slice", "transpose", "transpose2", "reshape2"})) {
        refused_.insert(op.type + " (int8)");
      }
      return;
    }
    const char* slot = is_recurrent ? "Weight" : is_product ? "Y" : IsConv(op) ? "Filter" : "W";
    FloatList scales = TakeScales(op, slot, "weight_scale");
    const float input_scale =
        is_recurrent ? 1 : TakeScales(op, is_product ? "X" : "Input", "input_scale")[0];
    for (float& scale : scales) scale *= input_scale;
    // Paddle-Lite repeats a single scale, and not always as often as there are channels.
    if (std::ranges::count(scales, scales[0]) == std::ssize(scales)) scales.resize(1);
    op.inputs[slot] = {Expand(op.Input(slot), scales, OutputAxis(op))};
    if (alias == "int8_out" || alias == "int8out") {
      steps.push_back(Quantizer(TakeScales(op, IsConv(op) ? "Output" : "Out", "output_scale")[0]));
    }
  }

  static FloatList TakeScales(OpDesc& op, const char* slot, const char* older_name) {
    const std::string name = StrCat(slot, "0_scale");
    FloatList scales = Take(op, name, Take<FloatList>(op, older_name));
    SCULL_ENFORCE(!scales.empty(), "it is int8 but has no attribute '", name, "'");
    return scales;
  }

  // Divides by the scale, rounds halves away from zero, and holds the result to [-127, 127].
  OpDesc Quantizer(float scale) {
    return {"fake_quantize_moving_average_abs_max",
            {{"InScale", {Constant({127 * scale})}}},
            {},
            {{"bit_length", 8}, {"round_type", 1}, {"is_test", true}}};
  }

  void ExpandQuantizedWeights(OpDesc& op) {
    for (auto& [slot, names] : op.inputs) {
      for (std::string& name : names) {
        const std::string attr = name.substr(0, name.find("/target_trans")) + "_quant_scale";
        if (!op.attrs.contains(attr)) continue;
        const VarDesc* var = program_.FindVar(block_, name);
        if (var && var->persistable && IsFloatingPoint(var->dtype)) continue;
        name = Expand(name, op.Attr<FloatList>(attr), RankOf(name) == 1 ? 0 : OutputAxis(op));
      }
    }
    std::erase_if(op.attrs, [](const auto& attr) { return attr.first.ends_with("_quant_scale"); });
  }

  // Integers times their scales. For a weight, folding constants then does this once.
  std::string Expand(const std::string& name, const FloatList& scales, int axis) {
    const VarDesc* var = program_.FindVar(block_, name);
    const bool is_weight = var && var->persistable;
    Expansion& last = expansions_[name];
    if (is_weight && !last.result.empty() && last.scales == scales && last.axis == axis) {
      return last.result;
    }
    last = {scales, axis, NewVariable()};
    const DataType stored = is_weight ? var->dtype : DataType::kFloat32;
    EmitChain(
        {"cast",
         {{"X", {name}}},
         {{"Out", {last.result}}},
         {{"in_dtype", stored}, {"out_dtype", DataType::kFloat32}}},
        {{"elementwise_mul", {{"Y", {Constant(scales)}}}, {}, {{"axis", is_weight ? axis : -1}}}});
    return last.result;
  }

  std::string Constant(const FloatList& values) {
    std::string name = NewVariable();
    Emit({"assign_value",
          {},
          {{"Out", {name}}},
          {{"shape", IntList{static_cast<int>(values.size())}},
           {"dtype", DataType::kFloat32},
           {"fp32_values", values}}});
    return name;
  }

  size_t RankOf(const std::string& name) const {
    const VarDesc* var = program_.FindVar(block_, name);
    return var && var->dims ? var->dims->size() : 0;
  }

  std::string NewVariable() {
    while (true) {
      std::string name = StrCat("lite@", block_, ".", variables_++);
      if (program_.FindVar(block_, name)) continue;
      program_.blocks[block_].vars[name] = {.dtype = DataType::kFloat32};
      return name;
    }
  }

  void Emit(OpDesc op) { program_.blocks[block_].ops.push_back(std::move(op)); }

  void EmitChain(OpDesc op, std::vector<OpDesc> steps) {
    for (OpDesc& step : steps) {
      const char* slot = IsConv(op) ? "Output" : op.type == "instance_norm" ? "Y" : "Out";
      step.outputs["Out"] = {op.Output(slot)};
      step.inputs["X"] = op.outputs[slot] = {NewVariable()};
      Emit(std::exchange(op, std::move(step)));
    }
    Emit(std::move(op));
  }

  Program& program_;
  int block_;
  std::set<std::string>& refused_;
  absl::flat_hash_map<std::string, Expansion> expansions_;
  int64_t variables_ = 0;
};

}  // namespace

bool IsLiteProgram(const Program& program) {
  const auto names_a_kernel = [](const OpDesc& op) { return op.attrs.contains(kKernelAttr); };
  return !program.blocks.empty() && std::ranges::any_of(program.blocks[0].ops, names_a_kernel);
}

void LowerLiteOps(Program& program) {
  std::set<std::string> refused;
  for (int block = 0; block < std::ssize(program.blocks); ++block) {
    Lowering(program, block, refused).Run();
  }
  if (refused.empty()) return;
  Fail(StatusCode::kUnimplemented, "it was optimised for one device or kernel, and holds ",
       absl::StrJoin(refused, ", "),
       ". Use the Paddle model that it came from, or convert that again for a CPU");
}

}  // namespace scull
