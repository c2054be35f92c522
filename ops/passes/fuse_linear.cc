#include "framework/core/complex_types.h"
#include "ops/fused/integer.h"
#include "ops/passes/half_precision.h"
#include "ops/passes/integer_layer.h"
#include "ops/passes/narrow_matrix.h"
#include "ops/passes/packer.h"
#include "ops/passes/passes.h"
#include "ops/passes/tail.h"

namespace scull {
namespace {

// How an op multiplies X by its constant Y.
struct Product {
  bool transposed = false;
  int first_inner_axis = -1;
  float alpha = 1;
};

std::optional<Product> MatchProduct(const OpDesc& op, const DenseTensor& matrix) {
  if (op.type == "mul") {
    const int leading = op.Attr<int>("x_num_col_dims");
    const bool is_sound =
        leading > 0 && leading < DDim::kMaxRank && op.Attr<int>("y_num_col_dims") == 1;
    return is_sound && matrix.rank() == 2 ? std::optional(Product{false, leading}) : std::nullopt;
  }
  if (op.type == "matmul") {
    if (matrix.rank() != 2 || op.Attr<bool>("transpose_X")) return {};
    return Product{.transposed = op.Attr<bool>("transpose_Y"), .alpha = op.Attr<float>("alpha")};
  }
  if (matrix.rank() < 1 || matrix.rank() > 2 || op.Attr<bool>("trans_x")) return {};
  return Product{.transposed = matrix.rank() == 2 && op.Attr<bool>("trans_y")};
}

bool FuseIntegerLinear(Graph& graph, Packer& packer, Graph::Node* node, Tail& tail,
                       const Product& product, int64_t depth, const Channels& channels) {
  Graph::Node* rounding = IntegerLayer::RoundingOf(graph, node->Input("X"));
  if (!rounding || depth > fused::kMostIntegerDepth) return false;
  auto levels = FindLevels(*graph.Constant(node->Input("Y")), product.transposed ? 0 : 1);
  if (!levels) return false;
  const AttributeMap sizes = {{"depth", depth},
                              {"columns", channels.count},
                              {"first_inner_axis", product.first_inner_axis}};
  const AttributeMap pointwise = {{"filter_shape", LongList{channels.count, depth, 1, 1}},
                                  {"groups", 1},
                                  {"strides", IntList{1, 1}},
                                  {"dilations", IntList{1, 1}},
                                  {"paddings", IntList{0, 0}},
                                  {"padding_algorithm", "EXPLICIT"}};
  IntegerLayer{rounding, std::move(*levels), channels}.Fuse(
      graph, packer, tail, {"_int8_linear", {}, {}, sizes}, pointwise);
  return true;
}

void TakeLinearSteps(const Graph& graph, Tail& tail, const Channels& channels) {
  tail.TakeAffineSteps(channels);
  tail.TakeResidual(ValueType::kUnknownRank);
  tail.TakeActivation(channels);
  tail.TakeScalarSteps(graph.TypeOf(tail.result()).rank);
}

// Gives `fused` the input of the product and the steps of its tail, and puts it in their place.
void ReplaceWithLinear(Tail& tail, const Graph::Node& node, const Product& product, OpDesc fused) {
  fused.inputs["X"] = node.Inputs("X");
  fused.outputs["Out"] = {tail.result()};
  fused.attrs["first_inner_axis"] = product.first_inner_axis;
  if (!tail.residual.empty()) fused.inputs["Residual"] = {tail.residual};
  tail.AddEpilogueTo(fused);
  tail.ReplaceWith(std::move(fused));
}

bool FuseNarrowLinear(Graph& graph, Packer& packer, Graph::Node* node, const NarrowMatrix& matrix) {
  const DenseTensor& stored = *graph.Constant(matrix.stored());
  const std::string& x = node->Input("X");
  const auto product = stored.numel() <= INT32_MAX ? MatchProduct(*node, stored) : std::nullopt;
  if (!product || !IsTuned(graph, x) || IntegerLayer::RoundingOf(graph, x)) return false;
  const int axis = product->transposed ? 0 : 1;
  auto scales = matrix.Scales(graph, axis);
  if (!scales) return false;
  const int64_t columns = stored.dims()[axis];
  const AttributeMap sizes = {{"depth", stored.dims()[1 - axis]}, {"columns", columns}};

  Tail tail(graph, node);
  for (float& scale : *scales) scale *= product->alpha;
  tail.affine = {std::move(*scales), std::vector<float>(columns, 0)};
  TakeLinearSteps(graph, tail, {columns, -1, graph.TypeOf(ResultOf(*node)).rank});
  OpDesc pack{"_pack_narrow", {{"Matrix", {matrix.stored()}}}, {}, sizes};
  pack.attrs["transposed"] = product->transposed;
  ReplaceWithLinear(tail, *node, *product,
                    {"_narrow_linear",
                     {{"Matrix", {packer.Pack(node, std::move(pack))}},
                      {"Scale", {AddVector(graph, tail.result(), tail.affine.scale)}}},
                     {},
                     sizes});
  matrix.Remove(graph);
  return true;
}

void FuseLinear(Graph& graph, Packer& packer, Graph::Node* node) {
  if (const auto narrow = NarrowMatrix::Find(graph, node->Input("Y"))) {
    if (FuseNarrowLinear(graph, packer, node, *narrow)) return;
    narrow->Fold(graph);
  }
  const std::string weight = node->Input("Y");
  const DenseTensor* matrix = FloatConstant(graph, weight);
  const auto product =
      matrix && matrix->numel() <= INT32_MAX ? MatchProduct(*node, *matrix) : std::nullopt;
  if (!Require(node, product.has_value(), "its second factor is not a constant float32 matrix"))
    return;
  if (!Require(node, !IsComplex(graph.TypeOf(node->Input("X")).dtype), "it is complex")) return;
  const bool is_vector = matrix->rank() == 1;
  const int64_t depth = matrix->dims()[product->transposed ? 1 : 0];
  const int64_t columns = matrix->numel() / depth;

  Tail tail(graph, node);
  if (product->alpha != 1) {
    tail.affine = {std::vector<float>(columns, product->alpha), std::vector<float>(columns, 0)};
  }
  if (!is_vector) {
    const Channels channels{columns, -1, graph.TypeOf(ResultOf(*node)).rank};
    if (FuseIntegerLinear(graph, packer, node, tail, *product, depth, channels)) return;
    TakeLinearSteps(graph, tail, channels);
  }

  const AttributeMap sizes = {{"depth", depth}, {"columns", columns}};
  const bool in_half = SuitsHalfPrecision(graph, node->Input("X"), weight, tail.affine);
  OpDesc pack{"_pack_matrix", {{"Matrix", {weight}}}, {}, sizes};
  pack.attrs["transposed"] = product->transposed;
  tail.AddScaleTo(pack);
  OpDesc fused{"_linear", {{"Matrix", {packer.Pack(node, std::move(pack))}}}, {}, sizes};
  fused.attrs["matrix_is_vector"] = is_vector;
  fused.attrs["in_half"] = in_half;
  ReplaceWithLinear(tail, *node, *product, std::move(fused));
}

// Spells `fc` as the ops that it stands for, which are then fused like any others.
void ExpandFc(Graph& graph, Graph::Node* fc) {
  const DenseTensor* matrix = FloatConstant(graph, fc->Input("W"));
  const bool has_bias = !fc->Inputs("Bias").empty();
  const DenseTensor* bias = has_bias ? FloatConstant(graph, fc->Input("Bias")) : nullptr;
  const bool transposed = fc->Attr<bool>("transpose_weight");
  const bool on_last_axis = fc->Attr<std::string_view>("op_type").starts_with("matmul");
  if (!matrix || matrix->rank() != 2 || fc->Attr<bool>("padding_weights") ||
      fc->Attr<int>("in_num_col_dims") < 1 || (transposed && !on_last_axis) ||
      (has_bias && (!bias || bias->numel() != matrix->dims()[transposed ? 0 : 1]))) {
    fc->why_plain = "its weights are not float32 constants in the usual layout";
    return;
  }
  std::vector<OpDesc> steps = {{"matmul_v2", {{"X", fc->Inputs("Input")}, {"Y", fc->Inputs("W")}}}};
  if (on_last_axis) {
    steps[0].attrs["trans_y"] = transposed;
  } else {
    steps[0].type = "mul";
    steps[0].attrs["x_num_col_dims"] = fc->GetAttr("in_num_col_dims");
  }
  if (bias) {
    const std::string vector =
        graph.AddConstant(fc->Input("Bias"), DenseTensor(*bias).Resize({bias->numel()}));
    steps.push_back({"elementwise_add", {{"Y", {vector}}}});
  }
  if (const auto activation = fc->Attr<std::string>("activation_type"); !activation.empty()) {
    steps.push_back({activation});
    if (activation == "relu6") steps.back().attrs["threshold"] = fc->GetAttr("alpha");
  }
  for (size_t i = 0; i + 1 < steps.size(); ++i) {
    steps[i].outputs["Out"] = steps[i + 1].inputs["X"] = {graph.NewName(ResultOf(*fc))};
    graph.InsertBefore(fc, steps[i]);
  }
  steps.back().outputs = fc->outputs;
  graph.Replace(fc, steps.back());
}

}  // namespace

void FuseLinearLayers(Graph& graph) {
  for (Graph::Node* node : graph.Nodes()) {
    if (node->type == "fc" && RequireReplaceable(node)) ExpandFc(graph, node);
  }
  Packer packer(graph);
  for (Graph::Node* node : graph.Nodes()) {
    if (!node->removed && IsProduct(*node) && RequireReplaceable(node)) {
      FuseLinear(graph, packer, node);
    }
  }
}

}  // namespace scull
