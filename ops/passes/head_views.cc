#include "ops/passes/head_views.h"

#include <algorithm>
#include <cmath>

#include "ops/passes/steps.h"

namespace scull {
namespace {

// Null unless the axis is one of so many.
std::optional<int> CountedFromStart(int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) return {};
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

// An _unrepeated without its shape and axis, for an op that may repeat heads.
std::optional<OpDesc> MatchSpreading(const Graph& graph, const Graph::Node& node) {
  OpDesc op{"_unrepeated", {{"X", node.Inputs("X")}}, {}, {{"tiles", node.type == "tile"}}};
  if (node.type == "expand_v2") {
    op.attrs["sizes"] = node.GetAttr("shape");
    for (const auto& [ours, theirs] :
         {std::pair("Sizes", "Shape"), {"SizeList", "expand_shapes_tensor"}}) {
      if (!node.Inputs(theirs).empty()) op.inputs[ours] = node.Inputs(theirs);
    }
    return op;
  }
  if (node.type != "tile" || !HasFixedAttrs(node)) return {};
  const auto times = node.Attr<LongList>("repeat_times");
  const int64_t rank = graph.TypeOf(node.Input("X")).rank, length = std::ssize(times);
  if (rank < 1 || length < 1 || std::max(rank, length) >= DDim::kMaxRank ||
      std::ranges::min(times) < 1 || std::ranges::count(times, 1) + 1 < length) {
    return {};
  }
  op.attrs["sizes"] = node.GetAttr("repeat_times");
  return op;
}

}  // namespace

std::optional<ScaledValue> MatchScaling(const Graph& graph, const OpDesc& op) {
  if (!IsOneOf(op, {"cast", "scale"}) && !IsBasicArithmetic(op)) return {};
  if (!HasFixedAttrs(op) || !IsTuned(graph, ResultOf(op))) return {};
  for (const std::string& x : op.InputNames()) {
    if (!IsTuned(graph, x)) return {};
    if (op.type == "cast") return ScaledValue{x};
    const auto step = MatchScalarAffine(graph, op, x, graph.TypeOf(x).rank);
    if (step && step->shift == 0 && std::isnormal(step->scale)) return ScaledValue{x, step->scale};
  }
  return {};
}

IntList AxesOfTransposition(const OpDesc& transposition) {
  const auto axes = transposition.Attr<LongList>("axis");
  if (axes.size() > DDim::kMaxRank) return {};
  IntList order;
  for (const int64_t given : axes) {
    const auto axis = CountedFromStart(given, static_cast<int>(axes.size()));
    if (!axis || std::ranges::count(order, *axis) > 0) return {};
    order.push_back(*axis);
  }
  return order;
}

// See ops/fused/attention.h.
struct HeadViews::View {
  std::string value;
  int rank;  // of the value
  IntList order;
  IntList cut = {};
  int repeats = 1;
  std::string computed_repeats = {};
};

bool HeadViews::SkipTransposition(const Graph::Node& node, View& view) const {
  const IntList order = node.type == "transpose2" ? AxesOfTransposition(node) : IntList();
  if (std::ssize(order) != view.rank) return false;
  for (int& axis : view.order) axis = order[axis];
  if (!view.cut.empty()) view.cut[0] = order[view.cut[0]];
  view.value = node.Input("X");
  return true;
}

bool HeadViews::SkipCut(const Graph::Node& node, View& view) const {
  if (!view.cut.empty() || !IsOneOf(node, {"slice", "unstack", "split"})) return false;
  const bool drops_axis = node.type != "split";
  const int rank = view.rank + (drops_axis ? 1 : 0);
  const std::string& whole = node.Input(node.type == "slice" ? "Input" : "X");
  if (graph_.TypeOf(whole).rank != rank) return false;
  std::optional<int> axis;
  int64_t index = 0, parts = 0;
  if (node.type == "slice") {
    const auto axes = node.Attr<LongList>("axes"), starts = node.Attr<LongList>("starts");
    if (axes.size() != 1 || starts.size() != 1 || starts[0] < 0 || starts[0] >= INT32_MAX ||
        node.Attr<LongList>("ends") != LongList{starts[0] + 1} ||
        node.Attr<LongList>("decrease_axis") != axes) {
      return false;
    }
    axis = CountedFromStart(axes[0], rank);
    index = starts[0];
  } else {
    const std::vector<std::string> results = node.OutputNames();
    parts = std::ssize(results);
    if (node.type == "split" && node.Attr<int>("num") != parts) return false;
    axis = CountedFromStart(node.Attr<int64_t>("axis"), rank);
    index = std::ranges::find(results, view.value) - results.begin();
  }
  if (!axis) return false;
  for (int& kept : view.order) kept += drops_axis && kept >= *axis ? 1 : 0;
  view.cut = {*axis, static_cast<int>(index), static_cast<int>(parts)};
  view.rank = rank;
  view.value = whole;
  return true;
}

bool HeadViews::SkipRepeats(Graph::Node* node, View& view) {
  if (!view.cut.empty() || view.order.size() < 3) return false;
  const int heads = view.order[view.order.size() - 3];
  if (node->type == "repeat_interleave") {
    if (node->inputs.size() > 1 || node->Attr<int>("Repeats") < 1 ||
        CountedFromStart(node->Attr<int64_t>("dim"), view.rank) != heads) {
      return false;
    }
    view.repeats = node->Attr<int>("Repeats");
    view.value = node->Input("X");
    return true;
  }
  const Graph::Node* spreading =
      node->type == "reshape2" ? graph_.Producer(node->Input("X")) : nullptr;
  std::optional<OpDesc> op = spreading ? MatchSpreading(graph_, *spreading) : std::nullopt;
  if (!op) return false;
  for (const char* slot : {"ShapeTensor", "Shape"}) {
    if (!node->Inputs(slot).empty()) op->inputs[slot] = node->Inputs(slot);
  }
  op->attrs["shape"] = node->GetAttr("shape");
  op->attrs["axis"] = heads;
  for (const char* slot : {"Out", "Repeats", "FullShape"}) {
    op->outputs[slot] = {graph_.NewName(view.value)};
  }
  const Graph::Node* unrepeated = graph_.InsertBefore(node, std::move(*op));
  view.value = unrepeated->Output("Out");
  view.computed_repeats = unrepeated->Output("Repeats");
  full_shapes_[node] = unrepeated->Output("FullShape");
  skipped_.insert(node);
  return true;
}

float HeadViews::Connect(OpDesc& attention, const char* slot, std::string value, IntList order) {
  const std::string prefix(1, static_cast<char>(std::tolower(slot[0])));
  const bool may_repeat = prefix != "q";
  const int rank = static_cast<int>(order.size());
  View view{std::move(value), rank, std::move(order)};
  float scale = 1;
  while (Graph::Node* node = graph_.Producer(view.value)) {
    if ((may_repeat && SkipRepeats(node, view)) || !Rewritable(node)) break;
    const auto scaled = MatchScaling(graph_, *node);
    if (scaled && std::isnormal(scale * scaled->scale)) {
      scale *= scaled->scale;
      view.value = scaled->value;
      skipped_.insert(node);
    } else if (SkipTransposition(*node, view)) {
      skipped_.insert(node);
    } else if (!SkipCut(*node, view)) {
      break;
    }
  }
  attention.inputs[slot] = {view.value};
  attention.attrs[prefix + "_order"] = view.order;
  attention.attrs[prefix + "_cut"] = view.cut;
  if (may_repeat) attention.attrs[prefix + "_repeats"] = view.repeats;
  if (!view.computed_repeats.empty()) {
    attention.inputs[prefix + "_repeats_tensor"] = {view.computed_repeats};
  }
  return scale;
}

// Rewrites a `shape` of the node's result so that it needs no node. Returns the `shape` that then
// reads the node's input, if there is one.
Graph::Node* HeadViews::ShapeFromInput(const Graph::Node& node, Graph::Node* shape) {
  if (const auto full = full_shapes_.find(&node); full != full_shapes_.end()) {
    graph_.Replace(shape, {"cast",
                           {{"X", {full->second}}},
                           shape->outputs,
                           {{"out_dtype", shape->GetAttr("dtype")}}});
    return nullptr;
  }
  OpDesc of_input = *shape;
  if (const auto scaled = MatchScaling(graph_, node)) {
    of_input.inputs["Input"] = {scaled->value};
    graph_.Replace(shape, std::move(of_input));
    return shape;
  }
  of_input.inputs["Input"] = node.Inputs("X");
  of_input.outputs["Out"] = {graph_.NewName(ResultOf(*shape))};
  Graph::Node* earlier = graph_.InsertBefore(shape, std::move(of_input));
  const IntList order = AxesOfTransposition(node);
  const std::string index =
      graph_.AddConstant(ResultOf(*shape), MakeTensor<int32_t>({std::ssize(order)}, order));
  graph_.Replace(shape,
                 {"gather", {{"X", {ResultOf(*earlier)}}, {"Index", {index}}}, shape->outputs});
  return earlier;
}

// Exports ask the heads for their length, and that alone would keep them.
void HeadViews::RemoveSkippedOps() {
  std::map<std::string, std::vector<Graph::Node*>> shapes;  // by the value that they describe
  const std::vector<Graph::Node*> nodes = graph_.Nodes();
  std::for_each(nodes.rbegin(), nodes.rend(), [&](Graph::Node* node) {
    if (RemoveIfDead(graph_, node) || node->opaque) return;
    if (node->type == "shape") shapes[node->Input("Input")].push_back(node);
    if (!skipped_.contains(node)) return;
    const std::string& result = ResultOf(*node);
    if (graph_.IsObserved(result) || shapes[result].size() != graph_.CountReads(result)) return;
    for (Graph::Node* shape : shapes[result]) {
      if (Graph::Node* earlier = ShapeFromInput(*node, shape)) {
        shapes[earlier->Input("Input")].push_back(earlier);
      }
    }
    graph_.Remove(node);
  });
}

}  // namespace scull
