#include "framework/registry/op_builder.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

void ReindexRule(InferShapeContext& c) {
  const int64_t nodes = IndexInput(c, "X").numel(), edges = IndexInput(c, "Neighbors").numel();
  const int64_t counts = IndexInput(c, "Count").numel();
  SCULL_ENFORCE(nodes > 0 ? counts % nodes == 0 : counts == 0, "Count has ", counts,
                " elements, and needs ", nodes, " for each kind of edge");
  c.SetOutputDim("Reindex_Src", {edges});
  c.SetOutputDim("Reindex_Dst", {edges});
  c.SetOutputDim("Out_Nodes", {-1});
}

}  // namespace

// clang-format off
SCULL_PURE_OP(graph_reindex,
              "Numbers the nodes X from 0, and then their Neighbors, and gives the edges between "
              "them in those numbers. Count says how many of Neighbors belong to each of X.")
    .Input("X")
    .Input("Neighbors")
    .Input("Count")
    .Input("HashTable_Value").Optional().ShapeOnly()  // working memory for Paddle's GPU kernel
    .Input("HashTable_Index").Optional().ShapeOnly()
    .Output("Reindex_Src").OfRank(1)
    .Output("Reindex_Dst").OfRank(1)
    .Output("Out_Nodes").OfRank(1)
    .Shape(ReindexRule)
    .Pir({.name = "reindex_graph"});
// clang-format on

}  // namespace scull
