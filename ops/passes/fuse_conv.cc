#include "ops/fused/integer.h"
#include "ops/passes/half_precision.h"
#include "ops/passes/integer_layer.h"
#include "ops/passes/layout.h"
#include "ops/passes/packer.h"
#include "ops/passes/passes.h"
#include "ops/passes/tail.h"

namespace scull {
namespace {

// The attributes of the fused op, or none if the plain kernel has to compute, or refuse, this one.
std::optional<AttributeMap> FusedAttrs(const Graph& graph, Graph::Node* conv, bool is_nchw) {
  const DenseTensor* filter = FloatConstant(graph, conv->Input("Filter"));
  if (!Require(conv, filter, "its filter is not a float32 constant")) return {};
  const Ints strides = conv->Attr<Ints>("strides"), dilations = conv->Attr<Ints>("dilations");
  const DDim& shape = filter->dims();
  const bool transposed = conv->type == "conv2d_transpose";
  const int groups = conv->Attr<int>("groups");
  const bool is_sound = shape.size() == 4 && strides.size() == 2 && dilations.size() == 2 &&
                        groups >= 1 && shape[0] % groups == 0;
  if (!Require(conv, is_sound, "its filter and attributes do not fit") ||
      !Require(conv, !transposed || groups == 1, "it is transposed and has groups")) {
    return {};
  }

  // The tuned kernel fills the gaps between its taps with zeros.
  const bool has_wide_gaps = strides[1] > 4 * shape[3] || dilations[1] > 8;
  if (!Require(conv, !transposed || !has_wide_gaps, "it is transposed and has wide gaps"))
    return {};

  const bool planar = is_nchw && !transposed && groups == 1 && shape[0] > 1 &&
                      shape[1] <= graph.back_end().most_planar_channels && shape[3] > 1 &&
                      strides[1] <= shape[3] && dilations[0] == 1 && dilations[1] == 1;
  AttributeMap attrs = {
      {"filter_shape", vectorize(shape)}, {"transposed", transposed}, {"planar_input", planar}};
  for (const char* name : {"strides", "paddings", "padding_algorithm", "groups", "dilations"}) {
    attrs[name] = conv->GetAttr(name);
  }
  // Paddle ignores them then.
  if (conv->Attr<std::string_view>("padding_algorithm") == "SAME")
    attrs["dilations"] = IntList{1, 1};
  for (const char* name : {"output_padding", "output_size"}) {
    if (transposed) attrs[name] = conv->GetAttr(name);
  }
  return attrs;
}

// Whether the input under a few outputs is small enough for the integer kernel to copy.
bool HasCompactWindow(const AttributeMap& attrs) {
  const Ints shape = attrs.at("filter_shape").As<Ints>();
  for (const int axis : {0, 1}) {
    if (attrs.at("strides").As<Ints>()[axis] > std::max<int64_t>(shape[2 + axis], 4) ||
        attrs.at("dilations").As<Ints>()[axis] > 64) {
      return false;
    }
  }
  return !attrs.at("transposed").As<bool>() &&
         shape[1] * shape[2] * shape[3] <= fused::kMostIntegerDepth;
}

void FuseConvolution(Graph& graph, Packer& packer, Graph::Node* conv) {
  const bool is_nchw = SaysNchw(*conv, "data_format");
  const bool fits = is_nchw ? graph.back_end().layout == DataLayout::NHWC
                            : conv->Attr<std::string_view>("data_format") == "NHWC";
  if (!Require(conv, fits, "there is no tuned kernel for its layout")) return;
  auto attrs = FusedAttrs(graph, conv, is_nchw);
  if (!attrs) return;
  const std::string filter = conv->Input("Filter");
  const int64_t filters =
      graph.Constant(filter)->dims()[attrs->at("transposed").As<bool>() ? 1 : 0];
  const Channels channels{filters, is_nchw ? 1 : 3, 4};

  Tail tail(graph, conv);
  if (!conv->Inputs("Bias").empty()) {
    const DenseTensor* bias = FloatConstant(graph, conv->Input("Bias"));
    if (!Require(conv, bias && bias->numel() == filters, "its bias is not a constant vector"))
      return;
    tail.affine = {std::vector<float>(filters, 1),
                   {bias->data<float>(), bias->data<float>() + filters}};
  }
  Graph::Node* rounding = IntegerLayer::RoundingOf(graph, conv->Input("Input"));
  if (auto levels = rounding && HasCompactWindow(*attrs) ? FindLevels(*graph.Constant(filter))
                                                         : std::nullopt) {
    const bool turns_input = is_nchw && !attrs->at("planar_input").As<bool>();
    return IntegerLayer{rounding, std::move(*levels), channels, turns_input, is_nchw}.Fuse(
        graph, packer, tail, {"_int8_conv2d", {}, {}, *attrs}, *attrs);
  }
  tail.TakeAffineSteps(channels);
  tail.TakeResidual(4);
  tail.TakeActivation(channels);
  tail.TakeScalarSteps(4);

  if (SuitsHalfPrecision(graph, conv->Input("Input"), filter, tail.affine))
    (*attrs)["in_half"] = true;
  const std::string result = tail.result();
  OpDesc pack{"_pack_filter", {{"Filter", {filter}}}, {}, *attrs};
  tail.AddScaleTo(pack);
  const std::string packed = packer.Pack(conv, std::move(pack));

  const auto as_nhwc = [&](const std::string& name) {
    return is_nchw ? InsertToNhwc(graph, tail.last(), name) : name;
  };
  const std::string& input = conv->Input("Input");
  const std::string output = is_nchw ? graph.NewName(result) : result;
  OpDesc fused{"_conv2d",
               {{"X", {attrs->at("planar_input").As<bool>() ? input : as_nhwc(input)}},
                {"Filter", {packed}}},
               {{"Out", {output}}},
               *attrs};
  if (!tail.residual.empty()) fused.inputs["Residual"] = {as_nhwc(tail.residual)};
  tail.AddEpilogueTo(fused);
  tail.ReplaceWith(std::move(fused));
  if (is_nchw) graph.InsertAfter(tail.last(), TransposeOp(output, kToNchw, result));
}

}  // namespace

void FuseConvolutions(Graph& graph) {
  Packer packer(graph);
  for (Graph::Node* node : graph.Nodes()) {
    if (node->removed || !IsOneOf(*node, {"conv2d", "depthwise_conv2d", "conv2d_transpose"}))
      continue;
    if (RequireReplaceable(node)) FuseConvolution(graph, packer, node);
  }
}

}  // namespace scull
