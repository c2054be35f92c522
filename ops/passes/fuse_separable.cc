#include <algorithm>

#include "ops/fused/epilogue.h"
#include "ops/passes/passes.h"
#include "ops/passes/queries.h"

namespace scull {
namespace {

bool IsPlainConv(const Graph::Node* node) {
  return node && node->type == "_conv2d" && !node->Attr<bool>("transposed") &&
         !node->Attr<bool>("planar_input");
}

bool IsDepthwise(const Graph::Node* node) {
  if (!IsPlainConv(node)) return false;
  const Ints filter = node->Attr<Ints>("filter_shape");
  return filter[0] > 1 && filter[0] == node->Attr<int>("groups") && filter[1] == 1;
}

// Whether it is a 1x1 convolution that keeps the pixels, with that size on an axis of its filter.
bool IsPointwise(const Graph::Node* node, int axis, int64_t channels) {
  if (!IsPlainConv(node) || node->Attr<int>("groups") != 1) return false;
  const auto all_are = [](Ints values, int64_t wanted) {
    return std::ranges::count(values, wanted) == std::ssize(values);
  };
  const Ints filter = node->Attr<Ints>("filter_shape");
  return filter[axis] == channels && all_are(filter.subspan(2), 1) &&
         all_are(node->Attr<Ints>("strides"), 1) && all_are(node->Attr<Ints>("paddings"), 0);
}

// Only the last convolution of a block has a whole epilogue.
bool CanBeInner(const OpDesc& conv) {
  return conv.Inputs("Residual").empty() && conv.Inputs("Slopes").empty();
}

void FuseBlock(Graph& graph, Graph::Node* depthwise) {
  const int64_t channels = depthwise->Attr<int>("groups");
  Graph::Node* expand = PrivateProducer(graph, depthwise->Input("X"));
  if (!IsPointwise(expand, 0, channels) || !CanBeInner(*expand)) expand = nullptr;
  Graph::Node* project = graph.OnlyReader(ResultOf(*depthwise));
  if (!IsPointwise(project, 1, channels) || project->Input("X") != ResultOf(*depthwise) ||
      !CanBeInner(*depthwise)) {
    project = nullptr;
  }
  if (!expand && !project) return;

  OpDesc op = *depthwise;
  op.type = "_separable_conv2d";
  if (expand) {
    op.inputs["X"] = expand->Inputs("X");
    op.inputs["ExpandFilter"] = expand->Inputs("Filter");
    op.inputs["ExpandBias"] = expand->Inputs("Bias");
    op.attrs["expand_channels"] = expand->Attr<Ints>("filter_shape")[1];
    op.attrs["expand_activation"] = expand->GetAttr("activation");
  }
  if (project) {
    op.inputs["DepthwiseBias"] = depthwise->Inputs("Bias");
    op.attrs["depthwise_activation"] = depthwise->GetAttr("activation");
    op.inputs["ProjectFilter"] = project->Inputs("Filter");
    for (const char* slot : {"Bias", "Slopes", "Residual"}) op.inputs[slot] = project->Inputs(slot);
    op.attrs["project_channels"] = project->Attr<Ints>("filter_shape")[0];
    op.attrs["activation"] = project->GetAttr("activation");
    op.outputs = project->outputs;
  }
  graph.Replace(project ? project : depthwise, std::move(op));
  if (project) graph.Remove(depthwise);
  if (expand) graph.Remove(expand);
}

}  // namespace

void FuseSeparableBlocks(Graph& graph) {
  for (Graph::Node* node : graph.Nodes()) {
    if (Rewritable(node) && IsDepthwise(node)) FuseBlock(graph, node);
  }
}

}  // namespace scull
