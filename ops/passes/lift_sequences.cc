// Paddle spells a 1-d convolution as unsqueeze, conv2d and squeeze, and pads by way of a 5-d
// tensor. Between those, no pass would know a rank or keep a layout. This one gives each sequence
// [N, C, L] a twin [N, C, 1, L], and moves the ops from one convolution to the next onto the twins.

#include <algorithm>
#include <map>

#include "framework/registry/op_registry.h"
#include "ops/passes/layout.h"
#include "ops/passes/passes.h"
#include "ops/passes/steps.h"

namespace scull {
namespace {

// The axes of a squeeze or unsqueeze whose larger side has that rank, counted from the start.
IntList UnitAxes(Graph::Node* node, const char* type, int rank) {
  if (!Rewritable(node) || node->type != type) return {};
  IntList axes = node->Attr<IntList>("axes");
  if (axes.size() == 1 && axes[0] < 0) axes[0] += rank;
  return axes;
}

// Whether the convolution leaves an axis of size 1 as it is. Axis 0 is the height.
bool IgnoresAxis(const OpDesc& conv, const DDim& filter, int axis) {
  const Ints paddings = conv.Attr<Ints>("paddings"), strides = conv.Attr<Ints>("strides");
  const size_t each = paddings.size() / 2;
  if (filter.size() != 4 || strides.size() != 2 || (each != 1 && each != 2) ||
      paddings.size() != 2 * each || filter[2 + axis] != 1 || strides[axis] != 1 ||
      paddings[axis * each] != 0 || paddings[axis * each + each - 1] != 0) {
    return false;
  }
  if (conv.type != "conv2d_transpose") return true;
  const Ints extra = conv.Attr<Ints>("output_padding");
  return conv.Attr<Ints>("output_size").empty() &&
         (extra.empty() || (extra.size() == 2 && extra[axis] == 0));
}

class Lifter {
 public:
  explicit Lifter(Graph& graph) : graph_(graph) {}

  void Visit(Graph::Node* node) {
    if (node->removed) return;
    graph_.InferTypes(*node);
    if (!Rewritable(node)) return;
    if (IsOneOf(*node, {"conv2d", "depthwise_conv2d", "conv2d_transpose"})) return LiftConv(node);
    if (node->type == "pad3d") return FlattenPad(node);
    const auto is_lifted = [&](const std::string& name) { return lifted_.contains(name); };
    if (std::ranges::none_of(node->InputNames(), is_lifted)) return;
    if (node->traits->elementwise(*node)) return LiftElementwise(node);
    if (node->traits->layout_agnostic(*node) && node->traits->layout_attr.empty()) {
      return LiftFirstInputs(node);
    }
    if (node->type == "batch_norm" && SaysNchw(*node, "data_layout") &&
        is_lifted(node->Input("X"))) {
      LiftFirstInputs(node);
    }
  }

 private:
  std::string Twin(Graph::Node* reader, const std::string& sequence) {
    const auto [found, is_new] = twins_.try_emplace(sequence);
    if (is_new) {
      found->second = graph_.NewName(sequence);
      graph_.InsertBefore(
          reader,
          {"unsqueeze2", {{"X", {sequence}}}, {{"Out", {found->second}}}, {{"axes", IntList{-2}}}});
    }
    return found->second;
  }

  OpDesc Lowering(const std::string& twin, const std::string& sequence) {
    twins_[sequence] = twin;
    lifted_.insert(sequence);
    return {"flatten_contiguous_range",
            {{"X", {twin}}},
            {{"Out", {sequence}}},
            {{"start_axis", 2}, {"stop_axis", 3}}};
  }

  // Puts `op`, which reads and writes twins, in the node's place.
  void Lift(Graph::Node* node, OpDesc op) {
    ReplaceInOtherLayout(
        graph_, node, std::move(op),
        [&](const std::string& twin, const std::string& result) { return Lowering(twin, result); });
  }

  void LiftConv(Graph::Node* conv) {
    Graph::Node* unsqueeze = graph_.Producer(conv->Input("Input"));
    const IntList axes = UnitAxes(unsqueeze, "unsqueeze2", 4);
    const DenseTensor* filter = FloatConstant(graph_, conv->Input("Filter"));
    if ((axes != IntList{2} && axes != IntList{3}) || !filter || !SaysNchw(*conv, "data_format") ||
        !IgnoresAxis(*conv, filter->dims(), axes[0] - 2)) {
      return;
    }
    const DDim shape = filter->dims();
    const Channels channels{shape[conv->type == "conv2d_transpose" ? 1 : 0], 1, 4};
    std::string result = ResultOf(*conv);
    Graph::Node* next = Rewritable(graph_.OnlyReader(result));
    while (next && MatchAffine(graph_, *next, result, channels)) {
      result = ResultOf(*next);
      next = Rewritable(graph_.OnlyReader(result));
    }
    if (UnitAxes(next, "squeeze2", 4) != axes) return;

    OpDesc op = *conv;
    op.inputs["Input"] = {Twin(conv, unsqueeze->Input("X"))};
    if (axes[0] == 3) {
      DenseTensor turned = *filter;
      op.inputs["Filter"] = {
          graph_.AddConstant(result, turned.Resize({shape[0], shape[1], 1, shape[2]}))};
      for (const char* name : {"strides", "paddings", "dilations", "output_padding"}) {
        if (!op.attrs.contains(name)) continue;
        IntList values = op.Attr<IntList>(name);
        std::ranges::rotate(values, values.begin() + std::ssize(values) / 2);
        op.attrs[name] = values;
      }
    }
    graph_.Replace(conv, std::move(op));
    graph_.Replace(next, Lowering(result, ResultOf(*next)));
  }

  // That of an image, too, becomes the pad2d that it stands for.
  void FlattenPad(Graph::Node* pad) {
    Graph::Node* unsqueeze = graph_.Producer(pad->Input("X"));
    Graph::Node* squeeze = graph_.OnlyReader(ResultOf(*pad));
    const IntList axes = UnitAxes(unsqueeze, "unsqueeze2", 5), p = pad->Attr<IntList>("paddings");
    const auto mode = pad->Attr<std::string>("mode");
    if (p.size() != 6 || UnitAxes(squeeze, "squeeze2", 5) != axes || mode == "circular" ||
        pad->Attr<std::string_view>("data_format") != "NCDHW" ||
        !IsTuned(graph_, pad->Input("X"))) {
      return;
    }
    const bool is_sequence = axes == IntList{3, 4} && std::count(p.begin(), p.begin() + 4, 0) == 4;
    if (!is_sequence && (axes != IntList{2} || p[4] != 0 || p[5] != 0)) return;
    const std::string x = is_sequence ? Twin(pad, unsqueeze->Input("X")) : unsqueeze->Input("X");
    OpDesc op{
        "pad2d",
        {{"X", {x}}},
        {{"Out", {ResultOf(*squeeze)}}},
        {{"paddings", is_sequence ? IntList{0, 0, p[4], p[5]} : IntList{p[2], p[3], p[0], p[1]}},
         {"mode", mode == "replicate" ? "edge" : mode},
         {"pad_value", pad->GetAttr("value")}}};
    is_sequence ? Lift(squeeze, std::move(op)) : graph_.Replace(squeeze, std::move(op));
  }

  void LiftElementwise(Graph::Node* node) {
    const OpSchema& schema = OpRegistry::Schema(node->type);
    const bool has_axis = std::ranges::count(schema.attrs, "axis", &AttrSpec::name) > 0;
    const auto fits = [&](const std::string& name) {
      const DenseTensor* constant = FloatConstant(graph_, name);
      return constant ? constant->rank() <= 3
                      : IsTuned(graph_, name) && graph_.TypeOf(name).rank == 3;
    };
    if (node->OutputNames().size() != 1 || !IsTuned(graph_, ResultOf(*node)) ||
        (has_axis && (!node->traits->is_built_in || node->Attr<int>("axis") != -1)) ||
        !std::ranges::all_of(node->InputNames(), fits)) {
      return;
    }
    OpDesc op = *node;
    for (auto& [slot, names] : op.inputs) {
      for (std::string& name : names) {
        const DenseTensor* constant = FloatConstant(graph_, name);
        if (constant && constant->rank() < 2) continue;
        DDim dims = constant ? constant->dims() : DDim{1};
        dims.insert(dims.size() - 1, 1);
        name = constant ? graph_.AddConstant(name, DenseTensor(*constant).Resize(dims))
                        : Twin(node, name);
      }
    }
    Lift(node, std::move(op));
  }

  void LiftFirstInputs(Graph::Node* node) {
    const std::string& slot = OpRegistry::Schema(node->type).inputs[0].name;
    const auto is_sequence = [&](const std::string& name) {
      return IsTuned(graph_, name) && graph_.TypeOf(name).rank == 3;
    };
    if (!std::ranges::all_of(node->Inputs(slot), is_sequence)) return;
    OpDesc op = *node;
    if (const std::string& attr = node->traits->axis_attr; !attr.empty()) {
      const auto axis = op.Attr<int64_t>(attr);
      if (axis < -3 || axis >= 3) return;
      op.attrs[attr] = IntList{0, 1, 3}[(axis + 3) % 3];
    }
    for (std::string& name : op.inputs[slot]) name = Twin(node, name);
    Lift(node, std::move(op));
  }

  Graph& graph_;
  std::map<std::string, std::string> twins_;
  NameSet lifted_;  // the sequences that are made from their twins
};

}  // namespace

void LiftSequences(Graph& graph) {
  const std::vector<Graph::Node*> nodes = graph.Nodes();
  if (std::ranges::count(nodes, "unsqueeze2", &OpDesc::type) == 0) return;
  Lifter lifter(graph);
  for (Graph::Node* node : nodes) lifter.Visit(node);
  RemoveDeadCode(graph);
}

}  // namespace scull
