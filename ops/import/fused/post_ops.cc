#include "ops/import/fused/post_ops.h"

#include <algorithm>

#include "framework/registry/op_registry.h"

namespace scull {
namespace {

// What older versions of the passes wrote, and Paddle no longer reads.
constexpr const char* kAbandonedPostOps[] = {"fuse_brelu", "fuse_activation_type"};

// Every convolution that Paddle 1 exported has these attributes, switched off.
bool IsSwitchedOn(const OpDesc& op, std::string_view name) {
  const auto found = op.attrs.find(name);
  if (found == op.attrs.end()) return false;
  const Attribute& value = found->second;
  if (!value.strings().empty()) return !value.strings().front().empty();
  if (IsList(value.type())) return !value.numbers().empty();
  return value.As<float>() != (name == "fused_output_scale" ? 1 : 0);
}

bool IsSwitchedOnInConvolution(const OpDesc& op, std::string_view name) {
  return op.inputs.contains("Filter") && IsSwitchedOn(op, name);
}

bool HasAbandonedActivation(const OpDesc& op) {
  return op.type.starts_with("elementwise_") && AttrOr<bool>(op, "use_mkldnn") &&
         IsSwitchedOn(op, "activation_type");
}

// oneDNN gives each activation the same two parameters.
Operand ActivateAsOneDnn(Expansion& e, const Operand& x) {
  const auto name = AttrOr<std::string>(e.op(), "fuse_activation");
  const auto alpha = AttrOr<float>(e.op(), "fuse_alpha"), beta = AttrOr<float>(e.op(), "fuse_beta");
  if (name == "relu" || name == "leaky_relu") {
    return alpha == 0 ? e.Unary("relu", x) : e.Unary("leaky_relu", x, "alpha", alpha);
  }
  // Before oneDNN 3, the ceiling of relu6 was in alpha, and hard_swish had no parameters.
  if (name == "relu6" && (alpha == 0 || beta == 0)) {
    return e.Unary("relu6", x, "threshold", alpha + beta);
  }
  if (name == "hard_swish" && alpha == 0) return e.Unary("hard_swish", x);
  if (name == "hard_swish") {
    return e.Apply("hard_swish", {{"X", x}},
                   {{"threshold", 1 / alpha}, {"scale", 1 / alpha}, {"offset", beta / alpha}});
  }
  if (name == "clip" || name == "relu6") {
    return e.Apply("clip", {{"X", x}}, {{"min", alpha}, {"max", beta}});
  }
  if (name == "hard_sigmoid") {
    return e.Apply("hard_sigmoid", {{"X", x}}, {{"slope", alpha}, {"offset", beta}});
  }
  if (name == "swish") return e.Unary("swish", x, "beta", alpha);
  if (name == "gelu_erf") return e.Unary("gelu", x);
  if (name == "gelu_tanh") return e.Unary("gelu", x, "approximate", true);
  if (name == "abs" || name == "mish" || name == "sqrt") return e.Unary(name.c_str(), x);
  return e.Activate(x, name);
}

// Applies the op `type` if the list that is its only attribute has been fused.
Operand Rearranged(Expansion& e, const Operand& x, const char* type, const char* attr,
                   const std::string& fused) {
  const auto list = AttrOr<IntList>(e.op(), fused);
  return list.empty() ? x : e.Unary(type, x, attr, list);
}

// These are the heads of attention, which count only with both of their attributes.
bool HasHeads(const OpDesc& op, const std::string& slot) {
  return IsSwitchedOn(op, "fused_reshape_" + slot) && IsSwitchedOn(op, "fused_transpose_" + slot);
}

void PrepareInputs(Expansion& e, OpDesc& plain) {
  for (auto& [slot, names] : plain.inputs) {
    if (names.size() != 1) continue;
    Operand& x = names.front();
    if (slot == "X") x = Rearranged(e, x, "squeeze2", "axes", "fused_squeeze2_axes");
    if (slot == "Input" && IsSwitchedOn(e.op(), "fuse_relu_before_depthwise_conv")) {
      x = e.Unary("relu", x);
    }
    if (!HasHeads(e.op(), slot)) continue;
    x = Rearranged(e, x, "reshape2", "shape", "fused_reshape_" + slot);
    x = Rearranged(e, x, "transpose2", "axis", "fused_transpose_" + slot);
  }
}

}  // namespace

bool HasPostOps(const OpDesc& op) {
  if (HasAbandonedActivation(op)) return true;
  if (op.type.starts_with("matmul") && !op.Inputs("ResidualData").empty()) return true;
  const auto first = op.attrs.lower_bound("fuse");
  if (first == op.attrs.end() || !first->first.starts_with("fuse")) return false;
  if (HasHeads(op, "X") || HasHeads(op, "Y") || HasHeads(op, "Out")) return true;
  if (IsSwitchedOn(op, "fuse_relu_before_depthwise_conv")) return true;
  // Only oneDNN's kernels read the rest. PIR says which those are by the op's dialect instead.
  if (!AttrOr(op, "use_mkldnn", true) && !AttrOr<bool>(op, "use_onednn")) return false;
  static constexpr const char* kPostOps[] = {"fuse_activation",     "fuse_residual_connection",
                                             "fuse_with_relu",      "fused_output_scale",
                                             "fused_squeeze2_axes", "fused_unsqueeze2_axes",
                                             "fused_reshape2_shape"};
  const auto is_on = [&](const char* name) { return IsSwitchedOn(op, name); };
  return std::ranges::any_of(kPostOps, is_on) || std::ranges::any_of(kAbandonedPostOps, is_on) ||
         IsSwitchedOnInConvolution(op, "fuse_relu");
}

Operand WithPostOps(Expansion& e, OpDesc plain, const std::string& output) {
  const OpDesc& op = e.op();
  const bool is_product = plain.type.starts_with("matmul");
  PrepareInputs(e, plain);
  Operand y = e.Apply(std::move(plain), output);
  if (IsSwitchedOn(op, "fuse_residual_connection")) {
    SCULL_ENFORCE(e.Has("ResidualData"), "fuse_residual_connection needs the input ResidualData");
  }
  if (is_product || IsSwitchedOn(op, "fuse_residual_connection"))
    y = e.Add(y, e.In("ResidualData"));
  if (IsSwitchedOn(op, "fuse_activation")) {
    y = ActivateAsOneDnn(e, y);
  } else if (IsSwitchedOn(op, "fuse_with_relu") || IsSwitchedOnInConvolution(op, "fuse_relu")) {
    y = e.Unary("relu", y);
  }
  y = e.Scale(y, AttrOr(op, "fused_output_scale", 1.0F));
  if (HasHeads(op, "Out")) {
    y = Rearranged(e, y, "transpose2", "axis", "fused_transpose_Out");
    y = Rearranged(e, y, "reshape2", "shape", "fused_reshape_Out");
  }
  y = Rearranged(e, y, "unsqueeze2", "axes", "fused_unsqueeze2_axes");
  return Rearranged(e, y, "reshape2", "shape", "fused_reshape2_shape");
}

void ExpandPostOps(Expansion& e) {
  const OpDesc& op = e.op();
  for (const char* name : kAbandonedPostOps) {
    SCULL_ENFORCE(!IsSwitchedOn(op, name), "the fused attribute '", name, "' is not implemented");
  }
  SCULL_ENFORCE(!HasAbandonedActivation(op),
                "the fused attribute 'activation_type' is not implemented");
  const std::vector<SlotSpec>& outputs = OpRegistry::Schema(op.type).outputs;
  SCULL_ENFORCE(outputs.size() == 1, "fused attributes are not implemented for this op");
  OpDesc plain{.type = op.type, .attrs = op.attrs};
  std::erase_if(plain.attrs, [](const auto& attr) { return attr.first.starts_with("fuse"); });
  for (const auto& [slot, names] : op.inputs) {
    if (slot != "ResidualData") plain.inputs[slot] = e.AllIn(slot);
  }
  const std::string& slot = outputs.front().name;
  e.Store(op.Output(slot), WithPostOps(e, std::move(plain), slot));
}

}  // namespace scull
