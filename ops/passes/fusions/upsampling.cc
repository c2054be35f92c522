// A sum or concatenation of images does their nearest-neighbour enlargement itself.

#include <algorithm>
#include "ops/passes/fusion.h"

namespace scull {
namespace {

constexpr char kNearest[] = "nearest_interp|nearest_interp_v2";

// How often the op that gives this NHWC image repeats each pixel both ways, or else 1. Only powers
// of two: with others, Paddle's rounding may pick a neighbouring pixel.
int FactorOf(const Graph& graph, const std::string& name) {
  const Graph::Node* resize = Rewritable(graph.Producer(name));
  if (!resize || !IsOneOf(*resize, {"nearest_interp", "nearest_interp_v2"}) ||
      !IsImage(graph, name) || resize->Attr<std::string_view>("interp_method") != "nearest" ||
      resize->Attr<std::string_view>("data_layout") != "NHWC" ||
      resize->Attr<bool>("align_corners") || !resize->Attr<Ints>("size_list").empty() ||
      !resize->Attr<Ints>("out_size").empty()) {
    return 1;
  }
  const Reals scales = resize->Attr<Reals>("scale");
  for (int factor = 2; factor <= 64 && !scales.empty(); factor *= 2) {
    if (std::ranges::count(scales, factor) == std::ssize(scales)) return factor;
  }
  return 1;
}

const Pattern kUpsampledSum =
    Op("elementwise_add", {"base", Op(kNearest, {"small"}).As("large").Shared()});

bool EnlargeInSum(Match& match) {
  const Graph& graph = match.graph;
  const int factor = FactorOf(graph, match["large"]);
  if (factor == 1 || !IsImage(graph, match["base"])) return false;
  OpDesc op{"_upsample_add",
            {{"X", {match["small"]}}, {"Base", {match["base"]}}},
            {},
            {{"factor", factor}}};
  // The gate is usually the second factor. If it is not, that costs only time.
  const Graph::Node* product = PrivateProducer(graph, match["base"]);
  if (product && product->type == "elementwise_mul" && IsImage(graph, product->Input("X")) &&
      IsImage(graph, product->Input("Y"))) {
    op.inputs["Base"] = product->Inputs("X");
    op.inputs["Gate"] = product->Inputs("Y");
  }
  return match.Replace(std::move(op));
}

bool JoinChannels(Match& match, const std::vector<std::string>& images) {
  OpDesc op{"_upsample_concat"};
  IntList factors;
  for (const std::string& name : images) {
    if (!IsImage(match.graph, name)) return false;
    factors.push_back(FactorOf(match.graph, name));
    op.inputs["X"].push_back(factors.back() == 1 ? name : match.graph.Producer(name)->Input("X"));
  }
  op.attrs["factors"] = factors;
  return match.Replace(std::move(op));
}

const Pattern kConcat = Op("concat"), kLoneUpsampling = Op(kNearest);

bool EnlargeInConcat(Match& match) {
  const int axis = match.root->Attr<int>("axis");
  return (axis == 3 || axis == -1) && JoinChannels(match, match.root->Inputs("X"));
}

bool EnlargeAlone(Match& match) {
  const std::string& result = ResultOf(*match.root);
  return FactorOf(match.graph, result) > 1 && JoinChannels(match, {result});
}

}  // namespace

SCULL_FUSION(kLate, "_upsample_add", kUpsampledSum, EnlargeInSum);
SCULL_FUSION(kLate, "_upsample_concat", kConcat, EnlargeInConcat);
SCULL_FUSION(kLate, "_upsample_concat", kLoneUpsampling, EnlargeAlone);

}  // namespace scull
