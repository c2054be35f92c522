#include "ops/passes/patterns.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "framework/registry/op_registry.h"
#include "ops/norm.h"

namespace scull {
namespace {

using fused::Activation;
using fused::ActivationKind;

std::vector<float> Elements(const DenseTensor& tensor) {
  return {tensor.data<float>(), tensor.data<float>() + tensor.numel()};
}

// Whether a constant, broadcast by an element-wise op, varies along the channels at most.
bool FitsChannels(const DDim& dims, int axis, const Channels& channels) {
  if (channels.rank < 0) {
    if (dims.empty()) return axis == -1;
    return axis == -1 && channels.axis == -1 && (dims == DDim{1} || dims == DDim{channels.count});
  }
  const int first = axis == -1 ? channels.rank - dims.size() : axis;
  if (first < 0 || first > channels.rank - dims.size()) return false;
  const int channel_axis = channels.axis < 0 ? channels.rank - 1 : channels.axis;
  for (int i = 0; i < dims.size(); ++i) {
    if (dims[i] != 1 && (first + i != channel_axis || dims[i] != channels.count)) return false;
  }
  return true;
}

std::optional<Affine> MatchArithmetic(const Graph& graph, const OpDesc& op, const std::string& x,
                                      const Channels& channels) {
  const DenseTensor* constant = FloatConstant(graph, OtherOperand(op, x));
  if (!constant || !FitsChannels(constant->dims(), op.Attr<int>("axis"), channels)) return {};
  std::vector<float> values = Elements(*constant);
  const std::vector<float> zeros(values.size(), 0), ones(values.size(), 1);
  const bool x_is_first = op.Input("X") == x;
  if (op.type == "elementwise_add") return Affine{ones, values};
  if (op.type == "elementwise_mul") return Affine{values, zeros};
  if (op.type == "elementwise_sub") {
    if (!x_is_first) return Affine{std::vector<float>(values.size(), -1), values};
    for (float& value : values) value = -value;
    return Affine{ones, values};
  }
  if (op.type != "elementwise_div" || !x_is_first) return {};
  for (float& value : values) value = 1 / value;
  return Affine{values, zeros};
}

std::optional<Affine> MatchNormalization(const Graph& graph, const OpDesc& op,
                                         const Channels& channels) {
  const bool is_nhwc = op.Attr<std::string_view>("data_layout") == "NHWC";
  if (channels.rank < 2 || !(is_nhwc || SaysNchw(op, "data_layout"))) return {};
  const int axis = is_nhwc ? channels.rank - 1 : 1;
  if (axis != (channels.axis < 0 ? channels.rank - 1 : channels.axis)) return {};
  const auto weight = [&](const char* slot) {
    const DenseTensor* found =
        op.Inputs(slot).empty() ? nullptr : FloatConstant(graph, op.Input(slot));
    return found && found->dims() == DDim{channels.count} ? Elements(*found) : std::vector<float>();
  };
  Affine step{weight("Scale"), weight("Bias")};
  if (step.scale.empty() || step.shift.empty()) return {};
  if (op.type == "affine_channel") return step;

  if (UsesBatchStatistics(op)) return {};
  const std::vector<float> mean = weight("Mean"), variance = weight("Variance");
  if (mean.empty() || variance.empty()) return {};
  const float epsilon = op.Attr<float>("epsilon");
  for (int64_t c = 0; c < channels.count; ++c) {
    step.scale[c] /= std::sqrt(variance[c] + epsilon);
    step.shift[c] -= mean[c] * step.scale[c];
  }
  return step;
}

}  // namespace

bool IsOneOf(const OpDesc& op, std::initializer_list<std::string_view> types) {
  return std::ranges::find(types, op.type) != types.end();
}

bool IsConvolution(const OpDesc& op) {
  return IsOneOf(op, {"conv2d", "depthwise_conv2d", "conv2d_transpose"});
}

bool IsResize(const OpDesc& op) {
  return IsOneOf(op,
                 {"nearest_interp", "nearest_interp_v2", "bilinear_interp", "bilinear_interp_v2"});
}

bool IsArithmetic(const OpDesc& op) {
  return IsOneOf(op, {"elementwise_add", "elementwise_sub", "elementwise_mul", "elementwise_div",
                      "elementwise_max", "elementwise_min", "elementwise_pow"});
}

bool IsUnary(const OpDesc& op) {
  return IsOneOf(op,
                 {"abs",          "brelu",      "clip",       "elu",   "erf",  "exp",     "gelu",
                  "hard_sigmoid", "hard_swish", "leaky_relu", "log",   "mish", "pow",     "relu",
                  "relu6",        "round",      "rsqrt",      "scale", "selu", "sigmoid", "silu",
                  "softplus",     "sqrt",       "square",     "swish", "tanh"});
}

bool QuantizesUniformly(const OpDesc& op) {
  if (IsOneOf(op, {"quantize_linear", "dequantize_linear"})) {
    return HasFixedAttrs(op) && op.Attr<int>("quant_axis") < 0;
  }
  return IsOneOf(op, {"fake_dequantize_max_abs", "fake_quantize_dequantize_abs_max",
                      "fake_quantize_dequantize_moving_average_abs_max",
                      "fake_quantize_moving_average_abs_max", "fake_quantize_range_abs_max"});
}

bool SaysNchw(const OpDesc& op, const char* attr) {
  const auto layout = op.Attr<std::string_view>(attr);
  return layout == "NCHW" || layout == "AnyLayout";
}

bool HasFixedAttrs(const OpDesc& op) {
  return op.inputs.size() < 2 ||
         std::ranges::none_of(
             OpRegistry::Schema(op.type).attrs,
             [&](const AttrSpec& attr) { return OpSchema::TensorSlot(op, attr); });
}

const std::string& ResultOf(const OpDesc& op) {
  return op.Output(OpRegistry::Schema(op.type).outputs[0].name);
}

const std::string& OtherOperand(const OpDesc& op, const std::string& name) {
  return op.Input(op.Input("X") == name ? "Y" : "X");
}

int ResultRankOfMul(const OpDesc& op) {
  const int leading = op.Attr<int>("x_num_col_dims");
  return leading > 0 && leading < DDim::kMaxRank ? leading + 1 : -1;
}

Graph::Node* Rewritable(Graph::Node* node) {
  return node && !node->removed && !node->opaque && HasFixedAttrs(*node) ? node : nullptr;
}

Graph::Node* PrivateProducer(const Graph& graph, const std::string& name) {
  return graph.OnlyReader(name) ? Rewritable(graph.Producer(name)) : nullptr;
}

const DenseTensor* FloatConstant(const Graph& graph, const std::string& name) {
  const DenseTensor* constant = graph.Constant(name);
  const bool fits = constant && constant->dtype() == DataType::kFloat32 && constant->numel() > 0;
  return fits && constant->place().is_cpu() && constant->lod().empty() ? constant : nullptr;
}

std::string AddVector(Graph& graph, const std::string& hint, const std::vector<float>& values) {
  return graph.AddConstant(
      hint, MakeTensor(DataType::kFloat32, {std::ssize(values)}, values.data(), values.size()));
}

std::optional<Affine> MatchAffine(const Graph& graph, const OpDesc& op, const std::string& x,
                                  const Channels& channels) {
  std::optional<Affine> step;
  if (op.type == "scale") {
    const float scale = op.Attr<float>("scale"), bias = op.Attr<float>("bias");
    step = {{scale}, {op.Attr<bool>("bias_after_scale") ? bias : bias * scale}};
  } else if (op.type == "fake_dequantize_max_abs") {
    const DenseTensor* top = FloatConstant(graph, op.Input("Scale"));
    if (!top || top->numel() != 1) return {};
    step = {{*top->data<float>() / op.Attr<float>("max_range")}, {0}};
  } else if (IsArithmetic(op)) {
    step = MatchArithmetic(graph, op, x, channels);
  } else if (IsOneOf(op, {"batch_norm", "affine_channel"}) && op.Input("X") == x) {
    step = MatchNormalization(graph, op, channels);
  }
  // An infinity folded into a sum would turn into NaN.
  const auto is_finite = [](float value) { return std::isfinite(value); };
  if (step && std::ranges::all_of(step->scale, is_finite) &&
      std::ranges::all_of(step->shift, is_finite)) {
    return step;
  }
  return {};
}

std::optional<Activation> MatchScalarAffine(const Graph& graph, const OpDesc& op,
                                            const std::string& x, int rank) {
  if (op.type != "scale" && !IsArithmetic(op)) return {};
  const auto step = MatchAffine(graph, op, x, {.count = 1, .axis = 0, .rank = rank});
  if (!step) return {};
  return Activation{.scale = step->scale[0], .shift = step->shift[0]};
}

std::optional<Activation> MatchActivation(const Graph& graph, const OpDesc& op) {
  using enum ActivationKind;
  const auto attr = [&](const char* name) { return op.Attr<float>(name); };
  const auto clip = [](float low, float high) {
    return low <= high ? std::optional(Activation{kClip, low, high}) : std::nullopt;
  };
  if (op.type == "relu") return clip(0, std::numeric_limits<float>::infinity());
  if (op.type == "relu6") return clip(0, attr("threshold"));
  if (op.type == "clip") return clip(attr("min"), attr("max"));
  if (op.type == "brelu") return clip(attr("t_min"), attr("t_max"));
  if (op.type == "hard_swish" && attr("threshold") > 0 && attr("scale") > 0) {
    const float top = attr("threshold");
    return Activation{kHardSwish, 1 / top, attr("offset") / top, top / attr("scale")};
  }
  if (op.type == "hard_sigmoid") return Activation{kHardSigmoid, attr("slope"), attr("offset")};
  if (op.type == "leaky_relu") return Activation{kLeakyRelu, attr("alpha")};
  if (op.type == "sigmoid") return Activation{kSigmoid};
  if (op.type == "silu" || (op.type == "swish" && attr("beta") == 1)) return Activation{kSwish};
  if (op.type == "gelu") return Activation{op.Attr<bool>("approximate") ? kGeluTanh : kGelu};
  if (op.type == "tanh") return Activation{kTanh};
  const auto* slopes = op.type == "prelu" ? FloatConstant(graph, op.Input("Alpha")) : nullptr;
  if (!slopes) return {};
  const auto mode = op.Attr<std::string_view>("mode");
  if (mode == "all" && slopes->numel() == 1) return Activation{kLeakyRelu, *slopes->data<float>()};
  if (mode == "channel" && SaysNchw(op, "data_format")) return Activation{kPRelu};
  return {};
}

}  // namespace scull
