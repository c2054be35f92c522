#include "ops/import/lite.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <set>

#include "framework/program/copy_op.h"
#include "ops/import/lite_activations.h"
#include "ops/import/lite_int8.h"

namespace scull {
namespace {

constexpr std::string_view kKernelAttr = "__@kernel_type_attr@__";

// The kernel that the converter chose, stored as "op/alias/target/precision/layout".
struct LiteKernel {
  explicit LiteKernel(OpDesc& op) {
    const std::vector<std::string> parts =
        absl::StrSplit(TakeAttr<std::string>(op, kKernelAttr), '/');
    is_given = parts.size() == 5;
    if (is_given) alias = parts[1];
    is_quantized = TakeAttr<bool>(op, "enable_int8");
    is_int8 = is_given ? parts[3] == "2" : is_quantized;
    is_float = is_given && (parts[3] == "1" || parts[3] == "5");
  }

  std::string alias;
  bool is_given;
  bool is_quantized;  // the op is, even if the target has only a float kernel for it
  bool is_int8;
  bool is_float;
};

OpDesc TakeScale(OpDesc& op, const char* factor, const char* bias) {
  return {.type = "scale",
          .attrs = {{"scale", TakeAttr(op, factor, 1.0F)}, {"bias", TakeAttr(op, bias, 0.0F)}}};
}

OpDesc CastOp(DataType from, DataType to) {
  return {.type = "cast", .attrs = {{"in_dtype", from}, {"out_dtype", to}}};
}

// Paddle's own fc has no `op_type`, and so would flatten all axes but the first.
void SplitLastAxisProduct(OpDesc& fc, std::vector<OpDesc>& steps) {
  if (!AttrOr<std::string>(fc, "op_type").starts_with("matmul")) return;
  if (AttrOr<bool>(fc, "padding_weights") || AttrOr<bool>(fc, "transpose_weight")) return;
  if (!fc.Inputs("Bias").empty()) {
    steps.insert(steps.begin(), {"elementwise_add", {{"Y", fc.Inputs("Bias")}}});
  }
  fc = {"matmul_v2", {{"X", fc.Inputs("Input")}, {"Y", fc.Inputs("W")}}, fc.outputs};
}

// Rewrites one block. Each of Paddle-Lite's ops becomes a chain: what prepares its weights, the op
// itself, then `steps`, each of which reads the last one's result as its X.
class LiteLowering {
 public:
  LiteLowering(Program& program, int block, std::set<std::string>& refused)
      : out_(program, block, "lite"), refused_(refused) {}

  void Run() {
    out_.Rewrite([&](OpDesc op) { Lower(std::move(op)); });
  }

 private:
  void Lower(OpDesc op) {
    const LiteKernel kernel(op);
    if (IsOneOf(op.type, {"subgraph", "graph_op"}) || op.type.starts_with("__xpu__")) {
      refused_.insert(op.type);
      return;
    }
    const std::vector<std::string> results = op.OutputNames();
    const LiteInt8::Step step = StepOfResults(op, kernel);
    LowerSupported(std::move(op), kernel);
    for (const std::string& name : results) int8_.SetStep(name, step);
  }

  LiteInt8::Step StepOfResults(const OpDesc& op, const LiteKernel& kernel) const {
    if (op.type.starts_with("calib")) {
      return kernel.alias.ends_with("_to_int8") ? op.Attr<float>("scale") : LiteInt8::kReal;
    }
    if (kernel.is_int8) return LiteInt8::StepOfResult(op, kernel.alias);
    if (kernel.is_float || op.type == "feed") return LiteInt8::kReal;
    const auto& source = op.Inputs(op.inputs.contains("X") ? "X" : "Input");
    return source.empty() ? std::nullopt : int8_.StepOf(source.front());
  }

  void LowerSupported(OpDesc op, const LiteKernel& kernel) {
    if (IsOneOf(op.type, {"calib", "calib_once", "calib_inplace", "io_copy", "io_copy_once",
                          "layout", "layout_once"})) {
      return LowerConversion(op, kernel.alias);
    }
    if (op.type == "write_back") {
      return out_.Emit(CopyOp(op.Input("Src_LoDTensor"), op.Input("Dst_LoDTensor")));
    }
    if (op.type == "fused_attention" && kernel.is_int8) return int8_.LowerAttention(std::move(op));
    std::vector<OpDesc> steps = TakeFusedSteps(op, kernel);
    if (kernel.is_int8 && !int8_.Lower(op, kernel.alias, steps)) {
      refused_.insert(op.type + " (int8)");
    }
    if (kernel.is_quantized && !kernel.is_int8) int8_.LowerInFloat(op);
    if (kernel.is_float) int8_.WidenWeights(op);
    if (op.type == "fc" && kernel.is_given) SplitLastAxisProduct(op, steps);
    const char* slot = IsAnyConvolution(op) ? "Output" : op.type == "instance_norm" ? "Y" : "Out";
    out_.EmitChain(std::move(op), slot, std::move(steps));
  }

  std::vector<OpDesc> TakeFusedSteps(OpDesc& op, const LiteKernel& kernel) {
    std::vector<OpDesc> steps;
    std::string activation;
    if (IsAnyConvolution(op)) {
      if (!op.Inputs("Bias").empty()) steps.push_back(TakeBias(op));
      if (TakeAttr<bool>(op, "with_act")) {
        activation = TakeAttr<std::string>(op, "act_type");
        const std::vector<std::string> earlier = EarlierActivations(op, activation);
        if (earlier.size() > 1) refused_.insert(op.type + " (with activations in no known order)");
        for (const std::string& type : earlier) steps.push_back(TakeActivation(op, type));
      }
      const bool is_old_relu = TakeAttr<bool>(op, "fuse_relu") && kernel.is_given;
      if (is_old_relu && activation.empty()) activation = "relu";
    } else if (op.type.starts_with("fusion_elementwise_") && op.type.ends_with("_activation")) {
      op.type =
          std::string(absl::StripSuffix(absl::StripPrefix(op.type, "fusion_"), "_activation"));
      activation = TakeAttr<std::string>(op, "act_type");
    } else if (IsOneOf(op.type, {"fc", "scale", "instance_norm"})) {
      activation = TakeAttr<std::string>(op, "activation_type");
    } else if (TakeAttr<bool>(op, "fuse_scale")) {
      steps.push_back(TakeScale(op, "scale", "bias"));
      activation = TakeAttr<std::string>(op, "activation_type");
    } else if (TakeAttr<bool>(op, "fuse_greater_than")) {
      steps.push_back(CastOp(DataType::kBool, DataType::kFloat32));
    }
    if (!activation.empty()) {
      steps.push_back(TakeActivation(op, activation));
      for (const char* slopes : {"Prelu_alpha", "Alpha"}) op.inputs.erase(slopes);
    }
    if (auto addend = op.inputs.extract("SecondInput"); addend && !addend.mapped().empty()) {
      steps.push_back({"elementwise_add", {{"Y", {int8_.AsReal(addend.mapped().front())}}}});
      if (TakeAttr<std::string>(op, "fuse_elementwise_op_type").ends_with("_activation")) {
        steps.push_back({"relu"});
      }
    }
    if (op.type == "scale" && TakeAttr<bool>(op, "fuse_scaleact")) {
      steps.push_back(TakeScale(op, "scale1", "bias1"));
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
    if (op.type.starts_with("layout") && !alias.ends_with("nchw2nhwc") &&
        !alias.ends_with("nhwc2nchw")) {
      // Packing into a GPU's image keeps the shape and values, unless it also converts pixels.
      if (AttrOr<int>(op, "process_type") == 1) refused_.insert(op.type + " (of pixels)");
    } else if (op.type.starts_with("layout")) {
      const bool to_nhwc = alias.ends_with("nhwc");
      step = {.type = "transpose2",
              .attrs = {{"axis", to_nhwc ? IntList{0, 2, 3, 1} : IntList{0, 3, 1, 2}}}};
    } else if (op.type.starts_with("calib")) {
      const std::pair<std::string, std::string> types = absl::StrSplit(alias, "_to_");
      const auto& [from, to] = types;
      if (to == "int8") {
        step = int8_.Quantizer(op.Attr<float>("scale"));
      } else if (from == "int8") {
        // A weight has no scale here. See WidenWeights.
        step = op.attrs.contains("scale")
                   ? OpDesc{.type = "scale", .attrs = {{"scale", op.Attr<float>("scale")}}}
                   : CastOp(DataType::kInt8, DataType::kFloat32);
      } else {
        step = CastOp(Widened(from), Widened(to));
      }
    }
    step.inputs["X"] = {op.Input("Input")};
    step.outputs["Out"] = {op.Output("Out")};
    out_.Emit(std::move(step));
  }

  // What the converter meant to compute in half precision stays in float32.
  static DataType Widened(const std::string& name) {
    return IsOneOf(name, {"fp32", "fp16", "float"}) ? DataType::kFloat32 : DataTypeFromName(name);
  }

  size_t RankOf(const std::string& name) const {
    const VarDesc* var = out_.Find(name);
    return var && var->dims ? var->dims->size() : 0;
  }

  BlockWriter out_;
  LiteInt8 int8_{out_};
  std::set<std::string>& refused_;
};

}  // namespace

bool IsLiteProgram(const Program& program) {
  const auto names_a_kernel = [](const OpDesc& op) { return op.attrs.contains(kKernelAttr); };
  return !program.blocks.empty() && std::ranges::any_of(program.blocks[0].ops, names_a_kernel);
}

void LowerLiteOps(Program& program) {
  if (IsLiteProgram(program)) LowerLiteVariables(program);
  std::set<std::string> refused;
  for (int block = 0; block < std::ssize(program.blocks); ++block) {
    LiteLowering(program, block, refused).Run();
  }
  if (refused.empty()) return;
  Fail(StatusCode::kUnimplemented, "it was optimised for one device or kernel, and holds ",
       absl::StrJoin(refused, ", "),
       ". Use the Paddle model that it came from, or convert that again for a CPU");
}

}  // namespace scull
