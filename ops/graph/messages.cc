// The message passing of graph networks. A tensor has a row for each node or for each edge, and
// edge i runs from node Src_index[i] to node Dst_index[i].

#include "framework/registry/op_builder.h"
#include "ops/rules.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

int64_t CountEdges(const ExecutionContext& c, const char* sources, const char* targets) {
  const int64_t edges = IndexInput(c, sources).numel();
  SCULL_ENFORCE_EQ(IndexInput(c, targets).numel(), edges, "size of ", targets);
  return edges;
}

DDim ShapeOfRow(const ExecutionContext& c, const char* slot) {
  DDim dims = c.GetInputDim(slot);
  SCULL_ENFORCE(!dims.empty(), slot, " must have rows, and is a scalar");
  dims.erase(0);
  return dims;
}

DDim ShapeOfMessage(const ExecutionContext& c, const char* x, const char* y) {
  SCULL_ENFORCE_EQ(c.InputTensor(y).dtype(), c.InputTensor(x).dtype(), "dtype of ", y);
  return BroadcastShape(ShapeOfRow(c, x), ShapeOfRow(c, y));
}

void ReceiveRule(InferShapeContext& c) {
  const int64_t edges = CountEdges(c, "Src_index", "Dst_index");
  DDim dims = ShapeOfRow(c, "X");
  if (c.op().Type() == "graph_send_ue_recv") {
    dims = ShapeOfMessage(c, "X", "Y");
    SCULL_ENFORCE_EQ(c.GetInputDim("Y")[0], edges, "rows of Y, one for each edge");
  }
  const Ints nodes = c.Attr<Ints>("out_size");
  dims.insert(0, !nodes.empty() && nodes[0] > 0 ? nodes[0] : c.GetInputDim("X")[0]);
  c.SetOutputDim("Out", dims);
}

void EdgeMessageRule(InferShapeContext& c) {
  DDim dims = ShapeOfMessage(c, "x", "y");
  dims.insert(0, CountEdges(c, "src_index", "dst_index"));
  c.SetOutputDim("out", dims);
}

void SegmentRule(InferShapeContext& c) {
  DDim dims = ShapeOfRow(c, "X");
  SCULL_ENFORCE_EQ(IndexInput(c, "SegmentIds").numel(), c.GetInputDim("X")[0],
                   "size of SegmentIds");
  dims.insert(0, -1);
  c.SetOutputDim("Out", dims);
}

// clang-format off
void Receives(OpBuilder& op) {
  op.Input("Src_index").OnHost()
      .Input("Dst_index").OnHost()
      .Attr<std::string>("reduce_op", "SUM").OneOf({"SUM", "MEAN", "MAX", "MIN"})
      .Attr<LongList>("out_size", {0}).OrInput("Out_size").ForRule()
      .ForTraining("Dst_count")
      .Output("Out")
      .Shape(ReceiveRule);
}
// clang-format on

}  // namespace

// clang-format off
SCULL_PURE_OP(graph_send_recv,
              "Pools at each node the rows of X that its edges come from, or gives zeros. "
              "A positive out_size is the number of nodes that receive.")
    .Input("X")
    .With(Receives).RankOf("X")
    .Upgrade([](OpDesc& op) { op.RenameAttr("pool_type", "reduce_op"); })  // until Paddle 2.3
    .Pir({.name = "send_u_recv", .operands = "X, Src_index, Dst_index, out_size"});

SCULL_PURE_OP(graph_send_ue_recv,
              "graph_send_recv, but each edge adds its row of Y to what it carries, or multiplies.")
    .Input("X")
    .Input("Y")
    .Attr<std::string>("message_op", "ADD").OneOf({"ADD", "MUL"})
    .With(Receives)
    .OfRank([](const TypeContext& c) { return HigherRank(c.Input("X").rank, c.Input("Y").rank); })
    .Pir({.name = "send_ue_recv", .operands = "X, Y, Src_index, Dst_index, out_size"});

SCULL_PURE_OP(graph_send_uv, "For each edge, x at its source plus or times y at its target.")
    .Input("x")
    .Input("y")
    .Input("src_index")
    .Input("dst_index")
    .Attr<std::string>("message_op", "ADD").OneOf({"ADD", "MUL"})
    .Output("out")
    .OfRank([](const TypeContext& c) { return HigherRank(c.Input("x").rank, c.Input("y").rank); })
    .Shape(EdgeMessageRule)
    .Pir({.name = "send_uv"});

SCULL_PURE_OP(segment_pool,
              "Row i of Out pools the rows of X whose id is i, or is zeros. The ids must be sorted.")
    .Input("X")
    .Input("SegmentIds").OnHost()
    .Attr<std::string>("pooltype", "SUM").OneOf({"SUM", "MEAN", "MAX", "MIN"})
    .Output("Out").RankOf("X")
    .ForTraining("SummedIds")
    .Shape(SegmentRule)
    .Pir();
// clang-format on

}  // namespace scull
