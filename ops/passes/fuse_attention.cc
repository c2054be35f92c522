// Finds softmax(scale * Q K' + masks) V, from the softmax outwards.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/fused/attention.h"
#include "ops/passes/head_views.h"
#include "ops/passes/narrow_matrix.h"
#include "ops/passes/passes.h"

namespace scull {
namespace {

// A product of two batches of matrices, each with its axes in the order that is multiplied.
struct BatchedProduct {
  std::string x, y;
  IntList x_order, y_order;
  float alpha;
};

IntList AxesOfMatrices(int rank, bool transposed) {
  IntList order(rank);
  std::iota(order.begin(), order.end(), 0);
  if (transposed) std::swap(order[rank - 2], order[rank - 1]);
  return order;
}

// With `y_by_rows`, the order of Y is that of its transpose, as for keys.
std::optional<BatchedProduct> MatchBatchedProduct(const Graph& graph, Graph::Node* node,
                                                  bool y_by_rows) {
  if (!Rewritable(node) || !IsOneOf(*node, {"matmul", "matmul_v2"})) return {};
  const std::string &x = node->Input("X"), &y = node->Input("Y");
  const int x_rank = graph.TypeOf(x).rank, y_rank = graph.TypeOf(y).rank;
  const bool is_linear_layer = (graph.Constant(y) && y_rank == 2) || NarrowMatrix::Find(graph, y);
  if (!IsTuned(graph, x) || !IsTuned(graph, y) || std::min(x_rank, y_rank) < 2 || is_linear_layer) {
    return {};
  }
  const bool is_old = node->type == "matmul";
  const auto transposes = [&](const char* old, const char* now) {
    return node->Attr<bool>(is_old ? old : now);
  };
  return BatchedProduct{x, y, AxesOfMatrices(x_rank, transposes("transpose_X", "trans_x")),
                        AxesOfMatrices(y_rank, transposes("transpose_Y", "trans_y") != y_by_rows),
                        is_old ? node->Attr<float>("alpha") : 1};
}

struct Scores {
  BatchedProduct product;
  std::vector<std::string> masks = {};  // in the order in which they are added
  std::string factor = {};              // a scale that is computed in the run
};

// A product, and then scales.
std::optional<Scores> MatchScaledScores(const Graph& graph, std::string value) {
  float scale = 1;
  std::string factor;
  while (Graph::Node* node = graph.OnlyReader(value) ? graph.Producer(value) : nullptr) {
    if (auto product = MatchBatchedProduct(graph, node, true)) {
      product->alpha *= scale;
      if (!std::isnormal(product->alpha)) return {};
      return Scores{.product = std::move(*product), .factor = factor};
    }
    if (const auto scaled = MatchScaling(graph, *node)) {
      scale *= scaled->scale;
      value = scaled->value;
    } else if (node->type == "scale" && node->inputs.contains("ScaleTensor") &&
               node->inputs.size() == 2 && factor.empty() && node->Attr<float>("bias") == 0) {
      factor = node->Input("ScaleTensor");
      value = node->Input("X");
    } else {
      break;
    }
  }
  return {};
}

// The same, and then up to `masks` additions.
std::optional<Scores> MatchScores(const Graph& graph, std::string value, size_t masks) {
  const Graph::Node* node = PrivateProducer(graph, value);
  while (node && node->type == "cast" && MatchScaling(graph, *node)) {
    value = node->Input("X");
    node = PrivateProducer(graph, value);
  }
  if (!node || node->type != "elementwise_add") return MatchScaledScores(graph, value);
  const int x = graph.TypeOf(node->Input("X")).rank, y = graph.TypeOf(node->Input("Y")).rank;
  const int axis = node->Attr<int>("axis");
  const bool aligns_ends = axis == -1 || (std::min(x, y) >= 0 && axis == std::abs(x - y));
  if (masks == 0 || !aligns_ends) return {};
  for (const auto& [sum, mask] : {std::pair("X", "Y"), {"Y", "X"}}) {
    if (!IsTuned(graph, node->Input(mask))) continue;
    if (auto scores = MatchScores(graph, node->Input(sum), masks - 1)) {
      scores->masks.push_back(node->Input(mask));
      return scores;
    }
  }
  return {};
}

class AttentionFuser {
 public:
  explicit AttentionFuser(Graph& graph) : graph_(graph), views_(graph) {}

  void Run() {
    bool has_fused = false;
    for (Graph::Node* node : graph_.Nodes()) {
      if (!Rewritable(node)) continue;
      if (node->type == "softmax") has_fused |= FuseAround(*node);
      if (node->type == "flash_attn") has_fused |= FuseFlash(node);
    }
    if (has_fused) views_.RemoveSkippedOps();
  }

 private:
  bool FuseAround(const Graph::Node& softmax) {
    const int axis = softmax.Attr<int>("axis"), rank = graph_.TypeOf(softmax.Input("X")).rank;
    if (axis != -1 && (rank < 0 || axis != rank - 1)) return false;
    const std::optional<Scores> scores = MatchScores(graph_, softmax.Input("X"), fused::kMostMasks);
    if (!scores) return false;

    std::string weights = ResultOf(softmax);
    float result_scale = 1;  // dropout may have left one
    Graph::Node* reader = graph_.OnlyReader(weights);
    while (const auto scaled = reader ? MatchScaling(graph_, *reader) : std::nullopt) {
      if (scaled->value != weights) return false;
      result_scale *= scaled->scale;
      weights = ResultOf(*reader);
      reader = graph_.OnlyReader(weights);
    }
    const auto mixing = MatchBatchedProduct(graph_, reader, false);
    if (!mixing || mixing->x != weights || !std::ranges::is_sorted(mixing->x_order)) return false;

    const BatchedProduct& product = scores->product;
    OpDesc op{"_attention"};
    float scale = product.alpha * views_.Connect(op, "Q", product.x, product.x_order);
    scale *= views_.Connect(op, "K", product.y, product.y_order);
    result_scale *= mixing->alpha * views_.Connect(op, "V", mixing->y, mixing->y_order);
    if (!std::isnormal(scale) || !std::isnormal(result_scale)) return true;  // to tidy up
    op.attrs["scale"] = scale;
    op.attrs["result_scale"] = result_scale;
    if (!scores->masks.empty()) op.inputs["Masks"] = scores->masks;
    if (!scores->factor.empty()) op.inputs["Factor"] = {scores->factor};

    Graph::Node* next = Rewritable(graph_.OnlyReader(ResultOf(*reader)));
    if (next && next->type == "transpose2" && !AxesOfTransposition(*next).empty() &&
        std::ssize(AxesOfTransposition(*next)) == graph_.TypeOf(ResultOf(*reader)).rank) {
      op.attrs["order"] = AxesOfTransposition(*next);
      reader = next;
    }
    op.outputs["Out"] = {ResultOf(*reader)};
    graph_.Replace(reader, std::move(op));
    return true;
  }

  bool FuseFlash(Graph::Node* node) {
    const auto is_tuned = [&](const std::string& name) { return RequireTuned(graph_, node, name); };
    if (!std::ranges::all_of(node->InputNames(), is_tuned)) return false;
    OpDesc op{"_attention",
              {{"Q", node->Inputs("q")}, {"K", node->Inputs("k")}, {"V", node->Inputs("v")}},
              {{"Out", {ResultOf(*node)}}},
              {{"is_flash", true}}};
    if (!node->Inputs("attn_mask").empty()) op.inputs["Masks"] = node->Inputs("attn_mask");
    for (const char* attr : {"q_order", "k_order", "v_order", "order"}) {
      op.attrs[attr] = IntList{0, 2, 1, 3};
    }
    for (const char* attr : {"scale", "causal", "takes_earlier_keys"}) {
      op.attrs[attr] = node->GetAttr(attr);
    }
    graph_.Replace(node, std::move(op));
    return true;
  }

  Graph& graph_;
  HeadViews views_;
};

}  // namespace

void FuseAttention(Graph& graph) { AttentionFuser(graph).Run(); }

}  // namespace scull
