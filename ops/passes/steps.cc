#include "ops/passes/steps.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/nn/norm.h"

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

std::optional<Affine> MatchDequantizer(const Graph& graph, const OpDesc& op,
                                       const Channels& channels) {
  const bool is_by_channel = op.type == "fake_channel_wise_dequantize_max_abs";
  const std::vector<std::string>& names = op.Inputs(is_by_channel ? "Scales" : "Scale");
  const DenseTensor* last = names.empty() ? nullptr : FloatConstant(graph, names.back());
  if (!last || last->numel() != 1) return {};
  const float top = *last->data<float>();
  if (op.type == "fake_dequantize_max_abs") return Affine{{top / op.Attr<float>("max_range")}, {0}};
  if (op.type == "dequantize_linear") {
    if (op.Attr<int>("quant_axis") >= 0 || op.Attr<bool>("only_observer")) return {};
    return Affine{{top / op.Attr<float>("qmax")}, {0}};
  }
  // After a layer, there are the scales of its filters and that of its input.
  const DenseTensor* tops = FloatConstant(graph, names[0]);
  const Ints bits = op.Attr<Ints>("quant_bits");
  const auto is_usual = [](int64_t count) { return count >= 2 && count <= 16; };
  const int axis = channels.axis < 0 ? channels.rank - 1 : channels.axis;
  if (names.size() != 2 || !tops || tops->numel() != channels.count || bits.size() < 2 ||
      !std::ranges::all_of(bits, is_usual) || op.Attr<int>("x_num_col_dims") != axis) {
    return {};
  }
  const auto range = static_cast<float>(((1 << (bits[0] - 1)) - 1) * ((1 << (bits[1] - 1)) - 1));
  Affine step{Elements(*tops), std::vector<float>(channels.count, 0)};
  for (float& scale : step.scale) scale = scale * top / range;
  return step;
}

}  // namespace

bool IsBasicArithmetic(const OpDesc& op) {
  return IsOneOf(op, {"elementwise_add", "elementwise_sub", "elementwise_mul", "elementwise_div"});
}

std::optional<Affine> MatchAffine(const Graph& graph, const OpDesc& op, const std::string& x,
                                  const Channels& channels) {
  std::optional<Affine> step;
  if (op.type == "scale") {
    const float scale = op.Attr<float>("scale"), bias = op.Attr<float>("bias");
    step = {{scale}, {op.Attr<bool>("bias_after_scale") ? bias : bias * scale}};
  } else if (IsOneOf(op, {"fake_dequantize_max_abs", "fake_channel_wise_dequantize_max_abs",
                          "dequantize_linear"})) {
    if (op.Input("X") == x) step = MatchDequantizer(graph, op, channels);
  } else if (IsBasicArithmetic(op)) {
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
  if (op.type != "scale" && !IsBasicArithmetic(op)) return {};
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
