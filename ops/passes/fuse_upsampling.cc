#include <algorithm>

#include "ops/passes/passes.h"
#include "ops/passes/patterns.h"
#include "ops/passes/value_types.h"

namespace scull {
namespace {

// An NHWC image with each pixel repeated `factor` times both ways.
struct Upsampled {
  std::string source;
  int factor = 1;
};

// Only powers of two: with others, Paddle's rounding may pick a neighbouring pixel.
Upsampled TraceUpsampling(const Graph& graph, const std::string& name) {
  const Graph::Node* resize = Rewritable(graph.Producer(name));
  if (!resize || !IsOneOf(*resize, {"nearest_interp", "nearest_interp_v2"}) ||
      resize->Attr<std::string_view>("interp_method") != "nearest" ||
      resize->Attr<std::string_view>("data_layout") != "NHWC" ||
      resize->Attr<bool>("align_corners") || !resize->Attr<Ints>("size_list").empty() ||
      !resize->Attr<Ints>("out_size").empty()) {
    return {name};
  }
  const Reals scales = resize->Attr<Reals>("scale");
  for (int factor = 2; factor <= 64 && !scales.empty(); factor *= 2) {
    if (std::ranges::count(scales, factor) == std::ssize(scales)) {
      return {resize->Input("X"), factor};
    }
  }
  return {name};
}

void FuseIntoSum(Graph& graph, const ValueTypes& types, Graph::Node* sum) {
  for (const char* slot : {"Y", "X"}) {
    const auto [small, factor] = TraceUpsampling(graph, sum->Input(slot));
    if (factor == 1) continue;
    const std::string& base = OtherOperand(*sum, sum->Input(slot));
    OpDesc op{
        "_upsample_add", {{"X", {small}}, {"Base", {base}}}, sum->outputs, {{"factor", factor}}};
    // The gate is usually the second factor. If it is not, that costs only time.
    const Graph::Node* product = PrivateProducer(graph, base);
    if (product && product->type == "elementwise_mul" && types[product->Input("X")].is_image() &&
        types[product->Input("Y")].is_image()) {
      op.inputs["Base"] = product->Inputs("X");
      op.inputs["Gate"] = product->Inputs("Y");
    }
    return graph.Replace(sum, std::move(op));
  }
}

void FuseIntoConcat(Graph& graph, Graph::Node* concat) {
  OpDesc op{"_upsample_concat", {}, concat->outputs};
  IntList factors;
  for (const std::string& name : concat->Inputs("X")) {
    const auto [source, factor] = TraceUpsampling(graph, name);
    op.inputs["X"].push_back(source);
    factors.push_back(factor);
  }
  op.attrs["factors"] = factors;
  graph.Replace(concat, std::move(op));
}

}  // namespace

void FuseUpsampling(Graph& graph) {
  if (!graph.HasKernel("_upsample_add") || !graph.HasKernel("_upsample_concat")) return;
  const ValueTypes types(graph);
  const auto is_image = [&](const std::string& name) { return types[name].is_image(); };
  for (Graph::Node* node : graph.Nodes()) {
    if (!IsOneOf(*node, {"elementwise_add", "concat"}) || !Rewritable(node) ||
        !std::ranges::all_of(node->InputNames(), is_image)) {
      continue;
    }
    if (node->type == "elementwise_add") {
      FuseIntoSum(graph, types, node);
    } else if (node->Attr<int>("axis") == 3 || node->Attr<int>("axis") == -1) {
      FuseIntoConcat(graph, node);
    }
  }
  RemoveDeadCode(graph);
  // What is left stands alone: a concatenation of one image.
  for (Graph::Node* node : graph.Nodes()) {
    if (!node->type.starts_with("nearest_interp") || !is_image(node->Input("X"))) continue;
    const auto [source, factor] = TraceUpsampling(graph, ResultOf(*node));
    if (factor == 1) continue;
    graph.Replace(
        node,
        {"_upsample_concat", {{"X", {source}}}, node->outputs, {{"factors", IntList{factor}}}});
  }
}

}  // namespace scull
